"""Negotiation: a seller and a buyer, each with a value for one product, take turns naming a price."""
