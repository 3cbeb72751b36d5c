"""Starting and reaching Ray."""
