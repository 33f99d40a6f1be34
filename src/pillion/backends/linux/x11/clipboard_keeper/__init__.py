"""The process that owns X's selections for every Pillion on a display, and may outlive them.

It gives an app that the agent pastes into the agent's content, and every other client the person's.
"""
