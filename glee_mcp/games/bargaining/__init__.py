"""Bargaining: Alice and Bob take turns proposing how to split a pot that loses worth each round."""
