"""The write path: from GO's files to a published release."""
