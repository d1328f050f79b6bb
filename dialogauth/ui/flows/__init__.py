"""What is shown and asked, written once for both front ends."""
