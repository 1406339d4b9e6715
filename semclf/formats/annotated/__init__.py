"""Notes that are stored with their mentions or labels: in our own XML, i2b2's, MedLEE's or brat's files."""
