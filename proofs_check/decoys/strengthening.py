from rsverify.claims import claim


def decoy(original, statement, **change):
    """`original` over the same domain, with one of its keyword options changed."""

    def stronger(**inputs):
        return original(**inputs, **change)

    stronger.__doc__ = statement
    return claim(f"{original.id}.decoy", **original.domains)(stronger)
