"""First-price auction: two bidders with private values may chat, and each makes one sealed bid."""
