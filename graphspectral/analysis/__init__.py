"""Questions about a result: its scores, agreement, stability and significance."""
