"""The tabs under the fit plot. Each is made when it is first asked for, and computes only while visible."""
