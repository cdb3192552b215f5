"""Remedies in the code that calls a library or a framework. None of them edits a kernel."""

from ncutui.analysis.findings.advice.wording import Advice
from ncutui.analysis.findings.remedies.remedy import Remedy

PAD_DIMENSION = Remedy(
    "pad_dimension", "A size of a matrix product is rounded up, so that its rows are aligned."
)
ALLOW_TF32 = Remedy("allow_tf32", "Products in FP32 round their inputs, and use the tensor cores.")
USE_16_BITS = Remedy("use_16_bits", "Products and convolutions take their inputs in 16 bits.")
CHANNELS_LAST = Remedy("channels_last", "Images stay in the layout that convolutions work in.")
FUSED_ATTENTION = Remedy(
    "fused_attention", "One kernel does all of attention, and stores no scores."
)
AVOID_COPY = Remedy("avoid_copy", "A strided view is passed as it is, and not copied first.")
BATCH_PRODUCTS = Remedy("batch_products", "A loop of small products becomes one large product.")
COMPILE = Remedy("compile", "The framework's compiler fuses small operators.")
COMPILE_TO_GRAPH = Remedy("compile_to_graph", "The compiler fuses, and also makes CUDA graphs.")
FUSE_OPTIMISER = Remedy("fuse_optimiser", "The optimiser makes one pass over the parameters.")
CUDA_GRAPH = Remedy("cuda_graph", "A step's launches are recorded once, and replayed as one.")

PAD = Advice(
    "Round {size} up to {padded}, and ignore what that adds.",
    cuda="Padding the leading dimensions is enough.",
    pytorch="It is a layer's width, or a count of classes or words, such as `vocab_size`.",
)
IN_TF32 = Advice(
    "Allow TF32.",
    cuda="In cuBLAS, use CUBLAS_COMPUTE_32F_FAST_TF32.",
    pytorch='Call `torch.set_float32_matmul_precision("high")` once, at the start.',
    changes="A product's inputs then keep 10 bits of their 23, so results change from the fourth "
    "digit on.",
)
IN_16_BITS = Advice(
    "Compute in 16 bits.",
    pytorch='Run the forward pass under `torch.autocast("cuda", torch.bfloat16)`.',
    changes="In bfloat16 a product's inputs keep 7 bits of their 23, so results change from the "
    "third digit on.",
)
AS_CHANNELS_LAST = Advice(
    "Keep the data channels-last (NHWC).",
    pytorch="Call `.to(memory_format=torch.channels_last)` on the model and its input, or "
    "`channels_last_3d` for volumes. A Conv1d must first become a Conv2d of height 1.",
)
IN_ONE_KERNEL = Advice(
    "Use the fused attention.",
    cuda="cuDNN and FlashAttention have one.",
    pytorch="Call `F.scaled_dot_product_attention`, or pass `need_weights=False` or "
    '`attn_implementation="sdpa"`.',
    changes="It returns no weights, and rounds differently.",
)
PASS_THE_VIEW = Advice(
    "Pass the view itself: products and attention take transposed and sliced inputs.",
    pytorch="Drop the `contiguous()`. If `reshape` or a layer makes the copy, keep the data in "
    "that order from the start.",
)
SPECIALISE = Advice(
    "Wrap the model or the function in `torch.compile`, whose kernels know the strides and types."
)
AS_ONE_PRODUCT = Advice(
    "If a loop makes them, and no turn needs another's result, make it one batched product.",
    cuda="In cuBLAS, that is cublasGemmStridedBatchedEx.",
    pytorch="Stack the operands for `torch.bmm`, or join layers with one input into one `Linear`.",
)
