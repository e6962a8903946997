"""What the words and pictures of all games share. A game lists shapes; Pillow or a page paints."""
