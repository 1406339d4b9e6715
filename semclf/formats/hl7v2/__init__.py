"""HL7 v2: the reports in a feed of ORU and MDM messages."""
