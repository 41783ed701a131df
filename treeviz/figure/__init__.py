"""What a figure or report says. Nothing here knows an output syntax."""
