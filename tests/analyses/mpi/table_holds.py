"""Fails unless the table of wrapped functions agrees with the mpi.h on standard input.

The input is preprocessed, and has a line `row NAME : ARITY : SHAPE : MODE ;` for each function."""
import re
import sys

text = sys.stdin.read()
declarations = {name: [] if parameters == "void" else parameters.split(",")
                for name, parameters in re.findall(r"\bint MPI_(\w+)\s*\(([^)]*)\)", text)}
rows = re.findall(r"row (\w+) : ([^:]+) : (\w+) : (\w+) ;", text)
assert len(rows) > 250, len(rows)
for name, arity, shape, mode in rows:
    parameters = declarations[name]
    assert len(parameters) == eval(arity), (name, arity, parameters)
    makes_request = bool(parameters) and "MPI_Request *" in parameters[-1] and len(parameters) > 1
    assert makes_request == (mode in ("IMMEDIATE", "PERSISTENT")) or name == "Startall", (name, mode)
    if re.search("RECEIVE|SENDRECV|PROBE|FILE_READ|FINISH", shape) and not makes_request:
        assert "MPI_Status" in parameters[-1], name
