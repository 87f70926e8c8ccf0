"""The parts of generate_facts.py."""
