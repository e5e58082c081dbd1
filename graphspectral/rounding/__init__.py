"""From eigenvectors to labels: k-means, rotation, pivoted QR and sweep cuts."""
