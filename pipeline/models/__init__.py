"""The one place that loads and runs networks: device, precision, batching."""
