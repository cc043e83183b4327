"""Seeded experiments that lessons show. The long ones yield ever fuller results, and stop when no more are taken."""
