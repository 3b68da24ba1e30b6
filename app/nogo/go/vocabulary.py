"""GO's branches and evidence codes."""

# Arrays hold a branch as its index in these tuples.
BRANCHES = ("BP", "MF", "CC")
NAMESPACES = ("biological_process", "molecular_function", "cellular_component")
ROOTS = ("GO:0008150", "GO:0003674", "GO:0005575")

EXPERIMENTAL_CODES = ("EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP")
NON_EXPERIMENTAL_CODES = (
    "IBA", "IBD", "IKR", "IRD", "ISS", "ISO", "ISA", "ISM", "IGC", "RCA", "TAS", "NAS", "IC", "IEA",
)  # fmt: skip
