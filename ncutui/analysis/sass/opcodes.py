"""What is known of each SASS opcode from Volta to Blackwell, as one table."""

from dataclasses import dataclass
from enum import StrEnum


class Category(StrEnum):
    FP32 = "fp32"
    FP64 = "fp64"
    FP16 = "fp16"
    INTEGER = "integer"
    SPECIAL = "special function"
    CONVERSION = "conversion"
    TENSOR = "tensor"
    MOVE = "move"
    PREDICATE = "predicate"
    UNIFORM = "uniform"
    WARP = "warp exchange"
    LOAD = "load"
    STORE = "store"
    ATOMIC = "atomic"
    COPY = "asynchronous copy"
    TEXTURE = "texture"
    SYNC = "synchronisation"
    CONTROL = "control"
    OTHER = "other"


class Pipe(StrEnum):
    """The unit that usually runs an opcode, as the `sm__inst_executed_pipe_*` metrics name it."""

    FMA = "fma"
    ALU = "alu"
    FP64 = "fp64"
    FP16 = "fp16"
    XU = "xu"
    TENSOR = "tensor"
    UNIFORM = "uniform"
    LSU = "lsu"
    TEX = "tex"
    TMA = "tma"
    ADU = "adu"
    CBU = "cbu"


class Space(StrEnum):
    """The memory that an opcode addresses. A copy counts under the memory that is further away."""

    GLOBAL = "global"
    LOCAL = "local"
    SHARED = "shared"
    CONSTANT = "constant"
    GENERIC = "generic"
    TEXTURE = "texture"
    SURFACE = "surface"
    TENSOR = "tensor"


class Latency(StrEnum):
    """The scoreboard stall that waiting for an opcode shows as."""

    FIXED = "fixed"
    LONG = "long"
    SHORT = "short"
    EITHER = "either"
    # Only GPUs that have few units for the opcode track it with a scoreboard.
    SOMETIMES = "sometimes"


class Flow(StrEnum):
    NEXT = "next"
    BRANCH = "branch"
    INDIRECT = "indirect"
    CALL = "call"
    RETURN = "return"
    EXIT = "exit"


class Widths(StrEnum):
    """The rule for how many consecutive registers each operand outside brackets stands for."""

    SINGLE = "single"
    PAIRS = "pairs"
    TYPED = "typed"  # by a modifier such as .64, .U64 or .F32x4
    MULTIPLY = "multiply"  # .WIDE and .HI take a pair as the addend
    CONVERT = "convert"
    MATRIX = "matrix"
    GROUP_MATRIX = "group matrix"
    FRAGMENTS = "fragments"  # by a last modifier that counts 8x8 matrices
    TENSOR_MEMORY = "tensor memory"
    TEXTURE = "texture"
    SURFACE = "surface"
    MATCH = "match"
    MBARRIER = "mbarrier"
    TRANSPOSE = "transpose"
    BULK = "bulk"
    PACKED = "packed"  # by a suffix of each operand, such as .F32x2


@dataclass(frozen=True, slots=True)
class Opcode:
    category: Category = Category.OTHER
    pipe: Pipe | None = None
    space: Space | None = None
    latency: Latency = Latency.FIXED
    flow: Flow = Flow.NEXT
    # How many operands other than predicates are results. Results always come first.
    results: int = 1
    widths: Widths = Widths.TYPED


_C, _P, _S, _L, _W = Category, Pipe, Space, Latency, Widths

_TABLE = {
    "FADD FADD32I FMUL FMUL32I FFMA FFMA32I FSWZADD FHADD FHFMA": Opcode(_C.FP32, _P.FMA),
    "FADD2 FMUL2 FFMA2": Opcode(_C.FP32, _P.FMA, widths=_W.PACKED),
    "FMNMX FMNMX3 FSEL FSET": Opcode(_C.FP32, _P.ALU),
    "FSETP": Opcode(_C.FP32, _P.ALU, results=0),
    "FCHK": Opcode(_C.FP32, _P.XU, latency=_L.SHORT, results=0),
    "MUFU": Opcode(_C.SPECIAL, _P.XU, latency=_L.SHORT, widths=_W.SINGLE),
    "DADD DMUL DFMA DMNMX": Opcode(_C.FP64, _P.FP64, latency=_L.SOMETIMES, widths=_W.PAIRS),
    "DSETP": Opcode(_C.FP64, _P.FP64, latency=_L.SOMETIMES, results=0, widths=_W.PAIRS),
    "HADD2 HADD2_32I HMUL2 HMUL2_32I HFMA2 HFMA2_32I HSET2": Opcode(_C.FP16, _P.FP16),
    "HMNMX2 VHMNMX": Opcode(_C.FP16, _P.ALU),
    "HSETP2": Opcode(_C.FP16, _P.FP16, results=0),
    "IMAD IMUL IMUL32I IDP IDP4A": Opcode(_C.INTEGER, _P.FMA, widths=_W.MULTIPLY),
    """IADD IADD3 IADD32I IABS IMNMX ISCADD ISCADD32I LEA LOP LOP3 LOP32I BMSK SGXT SHL SHR
    VABSDIFF VABSDIFF4 VIADDMNMX VIMNMX VIMNMX3""": Opcode(_C.INTEGER, _P.ALU),
    "VIADD": Opcode(_C.INTEGER, _P.FMA),
    "SHF": Opcode(_C.INTEGER, _P.ALU, widths=_W.SINGLE),
    "ISETP": Opcode(_C.INTEGER, _P.ALU, results=0),
    "POPC FLO BREV": Opcode(_C.INTEGER, _P.XU, latency=_L.SHORT),
    "F2F F2I I2F FRND": Opcode(_C.CONVERSION, _P.XU, latency=_L.SHORT, widths=_W.CONVERT),
    "F2FP F2IP I2FP I2I I2IP": Opcode(_C.CONVERSION, _P.ALU, widths=_W.SINGLE),
    "HMMA IMMA BMMA DMMA QMMA OMMA": Opcode(
        _C.TENSOR, _P.TENSOR, latency=_L.SOMETIMES, widths=_W.MATRIX
    ),
    "HGMMA IGMMA BGMMA QGMMA": Opcode(_C.TENSOR, _P.TENSOR, widths=_W.GROUP_MATRIX),
    "UTCHMMA UTCIMMA UTCQMMA UTCOMMA": Opcode(
        _C.TENSOR, _P.TENSOR, _S.TENSOR, _L.EITHER, results=0
    ),
    "MOV MOV32I PRMT SEL": Opcode(_C.MOVE, _P.ALU),
    "CS2R CS2UR LEPC ULEPC": Opcode(_C.MOVE, _P.ALU, widths=_W.PAIRS),
    "S2R S2UR B2R BMOV GETLMEMBASE": Opcode(_C.MOVE, _P.ADU, latency=_L.SHORT),
    "R2UR": Opcode(_C.MOVE, _P.ALU, latency=_L.SHORT),
    "PLOP3 PSETP": Opcode(_C.PREDICATE, _P.ALU, results=0),
    "P2R R2P": Opcode(_C.PREDICATE, _P.ALU),
    """UBMSK UBREV UCLEA UFLO UIABS UIADD3 UIMNMX ULEA ULOP ULOP3 ULOP32I UMOV UP2UR UPOPC UPRMT
    UR2UP USEL USGXT USHL USHR UVIADD UVIMNMX UFADD UFFMA UFMNMX UFMUL UFSEL UFSET UF2FP UF2IP
    UI2FP UI2I UI2IP""": Opcode(_C.UNIFORM, _P.UNIFORM),
    "UF2F UF2I UI2F UFRND": Opcode(_C.UNIFORM, _P.UNIFORM, widths=_W.CONVERT),
    "UIMAD": Opcode(_C.UNIFORM, _P.UNIFORM, widths=_W.MULTIPLY),
    "USHF": Opcode(_C.UNIFORM, _P.UNIFORM, widths=_W.SINGLE),
    "UISETP UFSETP UPLOP3 UPSETP": Opcode(_C.UNIFORM, _P.UNIFORM, results=0),
    "ULDC": Opcode(_C.UNIFORM, _P.UNIFORM, _S.CONSTANT),
    "SHFL": Opcode(_C.WARP, _P.LSU, latency=_L.SHORT),
    "MOVM": Opcode(_C.WARP, _P.LSU, latency=_L.SHORT, widths=_W.TRANSPOSE),
    "MATCH": Opcode(_C.WARP, _P.ADU, latency=_L.SHORT, widths=_W.MATCH),
    "REDUX CREDUX": Opcode(_C.WARP, _P.ADU, latency=_L.SHORT),
    "VOTE VOTEU ELECT": Opcode(_C.WARP, _P.ALU),
    "LDG LDGMC": Opcode(_C.LOAD, _P.LSU, _S.GLOBAL, _L.LONG),
    "LDL": Opcode(_C.LOAD, _P.LSU, _S.LOCAL, _L.LONG),
    "LDS": Opcode(_C.LOAD, _P.LSU, _S.SHARED, _L.SHORT),
    "LDSM": Opcode(_C.LOAD, _P.LSU, _S.SHARED, _L.SHORT, widths=_W.FRAGMENTS),
    "LD": Opcode(_C.LOAD, _P.LSU, _S.GENERIC, _L.EITHER),
    "LDC LDCU": Opcode(_C.LOAD, _P.ADU, _S.CONSTANT, _L.SHORT),
    "LDT LDTM": Opcode(_C.LOAD, _P.TENSOR, _S.TENSOR, _L.EITHER, widths=_W.TENSOR_MEMORY),
    "STG": Opcode(_C.STORE, _P.LSU, _S.GLOBAL, _L.LONG, results=0),
    "STL": Opcode(_C.STORE, _P.LSU, _S.LOCAL, _L.LONG, results=0),
    "STS": Opcode(_C.STORE, _P.LSU, _S.SHARED, _L.SHORT, results=0),
    "STAS": Opcode(_C.STORE, _P.LSU, _S.SHARED, _L.EITHER, results=0),
    "STSM": Opcode(_C.STORE, _P.LSU, _S.SHARED, _L.SHORT, results=0, widths=_W.FRAGMENTS),
    "ST": Opcode(_C.STORE, _P.LSU, _S.GENERIC, _L.EITHER, results=0),
    "STT STTM": Opcode(
        _C.STORE, _P.TENSOR, _S.TENSOR, _L.EITHER, results=0, widths=_W.TENSOR_MEMORY
    ),
    "ATOMG": Opcode(_C.ATOMIC, _P.LSU, _S.GLOBAL, _L.LONG),
    "REDG": Opcode(_C.ATOMIC, _P.LSU, _S.GLOBAL, _L.LONG, results=0),
    "ATOMS": Opcode(_C.ATOMIC, _P.LSU, _S.SHARED, _L.SHORT),
    "REDAS": Opcode(_C.ATOMIC, _P.LSU, _S.SHARED, _L.EITHER, results=0),
    "ATOM": Opcode(_C.ATOMIC, _P.LSU, _S.GENERIC, _L.EITHER),
    "RED": Opcode(_C.ATOMIC, _P.LSU, _S.GENERIC, _L.EITHER, results=0),
    "LDGSTS": Opcode(_C.COPY, _P.LSU, _S.GLOBAL, _L.LONG, results=0),
    "UTMALDG UTMASTG UTMAREDG UTMAPF UBLKCP UBLKRED UBLKPF": Opcode(
        _C.COPY, _P.TMA, _S.GLOBAL, _L.LONG, results=0, widths=_W.BULK
    ),
    "UTCCP UTCSHIFT": Opcode(_C.COPY, _P.TENSOR, _S.TENSOR, _L.EITHER, results=0),
    "TEX TLD TLD4 TXD TXQ TMML": Opcode(
        _C.TEXTURE, _P.TEX, _S.TEXTURE, _L.LONG, results=2, widths=_W.TEXTURE
    ),
    "SULD": Opcode(_C.LOAD, _P.TEX, _S.SURFACE, _L.LONG, widths=_W.SURFACE),
    "SUST": Opcode(_C.STORE, _P.TEX, _S.SURFACE, _L.LONG, results=0, widths=_W.SURFACE),
    "SUATOM": Opcode(_C.ATOMIC, _P.TEX, _S.SURFACE, _L.LONG, widths=_W.SURFACE),
    "SURED": Opcode(_C.ATOMIC, _P.TEX, _S.SURFACE, _L.LONG, results=0, widths=_W.SURFACE),
    "BAR UCGABAR_ARV UCGABAR_WAIT": Opcode(_C.SYNC, _P.ADU, results=0),
    "SYNCS": Opcode(_C.SYNC, _P.ADU, _S.SHARED, _L.EITHER, widths=_W.MBARRIER),
    "MEMBAR FENCE ARRIVES UTCBAR": Opcode(_C.SYNC, _P.LSU, latency=_L.EITHER, results=0),
    "LDGDEPBAR": Opcode(_C.SYNC, _P.LSU, latency=_L.LONG, results=0),
    "UTMACMDFLUSH UTMACCTL": Opcode(_C.SYNC, _P.TMA, latency=_L.LONG, results=0),
    "DEPBAR ERRBAR CGAERRBAR WARPGROUP WARPGROUPSET ACQBULK ACQSHMINIT": Opcode(_C.SYNC, results=0),
    "WARPSYNC NANOSLEEP ENDCOLLECTIVE": Opcode(_C.SYNC, _P.CBU, results=0),
    "BRA JMP": Opcode(_C.CONTROL, _P.CBU, flow=Flow.BRANCH, results=0),
    "BRX BRXU JMX JMXU": Opcode(_C.CONTROL, _P.CBU, flow=Flow.INDIRECT, results=0, widths=_W.PAIRS),
    "CALL": Opcode(_C.CONTROL, _P.CBU, flow=Flow.CALL, results=0, widths=_W.PAIRS),
    "RET RTT": Opcode(_C.CONTROL, _P.CBU, flow=Flow.RETURN, results=0, widths=_W.PAIRS),
    "EXIT KILL": Opcode(_C.CONTROL, _P.CBU, flow=Flow.EXIT, results=0),
    "BSSY": Opcode(_C.CONTROL, _P.CBU),
    "BSYNC BREAK YIELD BPT PREEXIT": Opcode(_C.CONTROL, _P.CBU, results=0),
    "CCTL CCTLL CCTLT": Opcode(_C.OTHER, _P.LSU, latency=_L.LONG, results=0),
    "QSPC": Opcode(_C.OTHER, _P.LSU, latency=_L.SHORT),
    "UTCATOMSWS": Opcode(_C.OTHER, _P.UNIFORM, latency=_L.EITHER),
    """NOP PMTRIG R2B SETCTAID SETLMEMBASE USETMAXREG UGETNEXTWORKID UMEMSETS UREDGR USTGR
    UVIRTCOUNT""": Opcode(results=0),
    "RPCMOV": Opcode(),
}

OPCODES = {name: entry for names, entry in _TABLE.items() for name in names.split()}
# An opcode of a later GPU is taken to write its first operand and to read the others.
UNKNOWN = Opcode()

# Captures the opcode of an instruction's text.
OPCODE_PATTERN = r"^\s*(?:@!?U?P\w+\s+)?([A-Z]\w*)"
