"""What a host can ask a running bot over HTTP: its health and its metrics."""
