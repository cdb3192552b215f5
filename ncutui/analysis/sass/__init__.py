"""What the SASS text tells: operands, control flow and the causes of stalls."""
