"""Read Label Studio exports."""
