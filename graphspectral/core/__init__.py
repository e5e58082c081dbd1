"""The graph type and what every floor needs: errors, threads, kernels and progress."""
