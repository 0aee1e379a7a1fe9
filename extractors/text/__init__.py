"""Words as evidence: titles, and the edges that word2vec learns from books."""
