"""The threads on which requests run, and their queues."""
