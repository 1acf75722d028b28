version: one
instructions: Sort the tickets.
