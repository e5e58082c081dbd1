"""What is known of the nodes beside their edges: reading it, and smoothing it along the graph."""
