"""Turns names into objects and joins the layers."""
