"""What medications and procedures share: how they are named, and how a state reaches them."""
