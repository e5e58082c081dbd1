"""What every layer needs to run: errors, threads, kernels, seeds and progress."""
