"""Times every feature through each interface that offers it, beside its peers."""
