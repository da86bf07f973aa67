"""Files and messages, each written from the ledger."""
