"""Drawing. A game lists shapes; Pillow, or a web page, then paints them."""
