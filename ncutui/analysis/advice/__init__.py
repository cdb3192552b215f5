"""The words of advice, once, by cause and language. Findings and stall reasons share them."""
