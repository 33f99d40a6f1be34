"""The user's secrets: kept in the system's keyring, and each bound to one origin or one app."""
