"""The parts of generate_qa.py: the limits that workers share, what was paid, the work on a table, the report."""
