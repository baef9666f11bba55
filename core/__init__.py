"""The product: photos, the vote, galleries, look-alikes and their measures."""
