"""What a running process needs: its environment, logs, probes and server."""
