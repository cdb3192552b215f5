"""Listings of matrix products, in the forms that the compiler gives them."""

# How one product of the loaded R2 and R3 is added to R8, and the type of those loads.
_STEPS = {
    "fp32": ("", "FFMA R8, R2, R3, R8"),
    "fp16": (
        ".U16",
        "HADD2.F32 R2, -RZ, R2.H0_H0\nHADD2.F32 R3, -RZ, R3.H0_H0\nFFMA R8, R2, R3, R8",
    ),
    "half2": ("", "HFMA2 R8, R2, R3, R8"),
    "bf16": (".U16", "IMAD.U32 R2, R2, 0x10000, RZ\nPRMT R3, RZ, 0x5410, R3\nFFMA R8, R2, R3, R8"),
    "int8": (".S8", "IMAD R8, R2, R3, R8"),
    "dp4a": ("", "IDP.4A.S8.S8 R8, R2, R3, R8"),
    "int16": (".S16", "IMAD R8, R2, R3, R8"),
    "fp64": (".64", "DFMA R8, R2, R3, R8"),
}


def naive_product(kind="fp32", trips=1000, more=""):
    """One result a thread, with both factors from global memory. The loads are on line 5."""
    size, step = _STEPS[kind]
    return f"""
        IMAD.WIDE R4, R0, R1, c[0x0][0x160]     | line=3
        IMAD.WIDE R6, R0, R1, c[0x0][0x168]
        loop: LDG.E{size} R2, [R4.64]           | x={trips} line=5 sectors=4 long_scoreboard=400
        LDG.E{size} R3, [R6.64]                 | sectors=4 long_scoreboard=400
        {step}
        {more}
        IADD3 R4, P0, R4, 0x4, RZ               | line=4
        IMAD.WIDE R6, R9, 0x4, R6
        @P1 BRA loop
        IMAD.WIDE R4, R0, R1, c[0x0][0x170]     | x=1 line=6
        STG.E [R4.64], R8                       | sectors=4
        EXIT
    """


def tiled_product(step, steps=32, tiles=100):
    """A tile is loaded on line 5, and `step` runs `steps` times on it, on line 8."""
    return f"""
        IMAD.WIDE R4, R0, R1, c[0x0][0x160]     | line=3
        tile: LDG.E R2, [R4.64]                 | x={tiles} line=5 sectors=4 long_scoreboard=100
        STS [R0.X4], R2                         | wavefronts=1
        BAR.SYNC 0x0                            | line=6
        step: IADD3 R10, R10, 0x80, RZ          | x={tiles * steps} line=8
        {step}
        @P0 BRA step
        IADD3 R4, P0, R4, 0x80, RZ              | x={tiles} line=4
        @P1 BRA tile
        STG.E [R6.64], R8                       | x=1 line=10 sectors=4
        EXIT
    """


def fragments(sums):
    """A step of `mma.sync` in which each thread keeps so many sums."""
    products = (f"HMMA.16816.F32 R{at}, R12, R14, R{at}" for at in range(20, 20 + sums, 4))
    return "LDSM.16.M88.4 R12, [R10] | wavefronts=4 short_scoreboard=300\n" + "\n".join(products)
