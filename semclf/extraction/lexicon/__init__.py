"""What can be named: concepts, body parts and cues, shipped or a user's own."""
