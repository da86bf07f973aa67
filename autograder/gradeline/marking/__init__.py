"""The marking page: a second editor of the ledger's marks, beside marks.csv."""
