"""What attempts come to, and how several results become one."""
