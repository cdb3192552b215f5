"""The PyTorch programs on which the remedies at the call were developed."""

import math

import torch
import torch.nn.functional as F
from steps import BF16, FP16, inference, program, training
from torch import nn


def vision(name):
    import torchvision

    return torchvision.models.get_model(name)


def images(count, dtype=None, size=224):
    return [torch.randn(count, 3, size, size, dtype=dtype)]


def mlp(*sizes, activation=nn.GELU):
    pairs = zip(sizes, sizes[1:], strict=False)
    return nn.Sequential(*[it for pair in pairs for it in (nn.Linear(*pair), activation())][:-1])


class Block(nn.Module):
    def __init__(self, width, heads, attend):
        super().__init__()
        self.heads, self.attend = heads, attend
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.first, self.second = nn.LayerNorm(width), nn.LayerNorm(width)
        self.mlp = mlp(width, 4 * width, width)

    def forward(self, x):
        q, k, v = self.qkv(self.first(x)).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        x = x + self.out(self.attend(q, k, v).transpose(1, 2).flatten(2))
        return x + self.mlp(self.second(x))


def written(q, k, v):
    return (q @ k.transpose(-2, -1) / math.sqrt(q.size(-1))).softmax(-1) @ v


def transformer(layers, width, heads, attend=F.scaled_dot_product_attention):
    return nn.Sequential(*[Block(width, heads, attend) for _ in range(layers)])


# Dimensions that spoil alignment.


@program("pad_dimension compile fuse_optimiser")
def gpt2(edit):
    from transformers import GPT2Config, GPT2LMHeadModel

    vocabulary = 50304 if edit == "pad_dimension" else 50257
    model = GPT2LMHeadModel(GPT2Config(use_cache=False, vocab_size=vocabulary)).train()
    optimiser = torch.optim.AdamW(
        model.parameters(), lr=3e-4, weight_decay=0.1, fused=edit == "fuse_optimiser" or None
    )
    model = torch.compile(model) if edit == "compile" else model

    def step():
        x = torch.randint(0, 50257, (4, 1024), device="cuda")
        with torch.autocast("cuda", dtype=BF16):
            loss = model(x, labels=x).loss
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad(set_to_none=True)
        return loss.item()

    return step


class Gated(nn.Module):
    def __init__(self, width, hidden):
        super().__init__()
        self.gate, self.up = (nn.Linear(width, hidden, bias=False) for _ in range(2))
        self.down = nn.Linear(hidden, width, bias=False)

    def forward(self, x):
        return x + self.down(F.silu(self.gate(x)) * self.up(x))


@program("pad_dimension compile")
def gated_2730(edit):
    hidden = 2752 if edit == "pad_dimension" else 2730
    model = nn.Sequential(*[Gated(1024, hidden) for _ in range(4)])
    return training(model, [torch.randn(16384, 1024)], edit, BF16)


@program("pad_dimension compile")
def classes_21843(edit):
    model = mlp(1024, 2048, 21888 if edit == "pad_dimension" else 21843).half()
    return inference(model, [torch.randn(4096, 1024, dtype=FP16)], edit)


@program("pad_dimension use_16_bits", tf32=True)
def tabular_tf32(edit):
    sizes = (1024, 1536, 1536, 64) if edit == "pad_dimension" else (1001, 1501, 1501, 64)
    return training(mlp(*sizes, activation=nn.ReLU), [torch.randn(16384, sizes[0])], edit)


@program("pad_dimension")
def width_1500(edit):
    width = 1536 if edit == "pad_dimension" else 1500
    model = mlp(*[width] * 6, activation=nn.ReLU).to(BF16)
    return training(model, [torch.randn(32768, width, dtype=BF16)], edit)


@program("pad_dimension cuda_graph compile compile_to_graph")
def small_odd(edit):
    width = 1024 if edit == "pad_dimension" else 1001
    model = mlp(*[width] * 12, activation=nn.ReLU)
    return training(model, [torch.randn(512, width)], edit, BF16, reads=True)


# Products in FP32.


@program("allow_tf32 use_16_bits pad_dimension")
def mlp_fp32(edit):
    hidden = 3008 if edit == "pad_dimension" else 3001
    return training(mlp(1024, hidden, hidden, 1024), [torch.randn(8192, 1024)], edit, adam=True)


@program("allow_tf32 use_16_bits fuse_optimiser")
def encoder_fp32(edit):
    layer = nn.TransformerEncoderLayer(512, 8, 2048, batch_first=True)
    model = nn.TransformerEncoder(layer, 4)
    return training(model, [torch.randn(32, 256, 512)], edit, adam=True, reads=True)


@program("allow_tf32 use_16_bits")
def vit_fp32(edit):
    return inference(vision("vit_b_16"), images(32), edit)


@program("allow_tf32 use_16_bits compile")
def narrow_fp32(edit):
    model = mlp(32, 64, 64, 64, 64, 4, activation=nn.ReLU)
    return training(model, [torch.randn(1 << 20, 32)], edit)


@program("allow_tf32 use_16_bits")
def few_rows_fp32(edit):
    return inference(mlp(*[8192] * 5), [torch.randn(4, 8192)], edit)


@program("use_16_bits compile", tf32=True)
def transformer_tf32(edit):
    return training(transformer(3, 1024, 16), [torch.randn(16, 512, 1024)], edit)


@program("allow_tf32 use_16_bits")
def lstm_fp32(edit):
    model = nn.LSTM(1024, 1024, 2)
    return training(model, [torch.randn(50, 256, 1024)], edit, loss_of=lambda it: it[0].mean())


# Convolutions.


@program("channels_last cuda_graph")
def resnet50_training(edit):
    return training(vision("resnet50"), images(96), edit, BF16)


@program("channels_last compile")
def resnet18_training(edit):
    return training(vision("resnet18"), images(256), edit, FP16)


@program("channels_last use_16_bits")
def resnet34_fp32(edit):
    return training(vision("resnet34"), images(96), edit, reads=True)


@program("channels_last compile")
def resnet50_inference(edit):
    return inference(vision("resnet50").half(), images(128, FP16), edit)


@program("channels_last use_16_bits compile")
def vgg_fp32(edit):
    return inference(vision("vgg16").features, images(64), edit)


@program("channels_last compile")
def mobilenet_inference(edit):
    return inference(vision("mobilenet_v2").to(BF16), images(256, BF16), edit)


@program("channels_last compile")
def efficientnet_inference(edit):
    return inference(vision("efficientnet_b0"), images(128), edit, FP16)


@program("channels_last compile")
def convnext_inference(edit):
    return inference(vision("convnext_tiny").to(BF16), images(128, BF16), edit)


@program("compile")
def resnet18_nhwc(edit):
    model = vision("resnet18").to(memory_format=torch.channels_last)
    return training(model, [images(256)[0].to(memory_format=torch.channels_last)], edit, BF16)


def convolutions(convolution, norm, width, layers=6):
    parts = [
        (convolution(width, width, 3, padding=1), norm(width), nn.SiLU()) for _ in range(layers)
    ]
    return nn.Sequential(*[each for part in parts for each in part])


@program("channels_last compile")
def group_norm(edit):
    model = convolutions(nn.Conv2d, lambda width: nn.GroupNorm(32, width), 128)
    return training(model, [torch.randn(64, 128, 64, 64)], edit, BF16)


@program("channels_last compile")
def instance_norm(edit):
    model = convolutions(nn.Conv2d, nn.InstanceNorm2d, 128).half()
    return inference(model, [torch.randn(16, 128, 128, 128, dtype=FP16)], edit)


@program("channels_last compile")
def volumes(edit):
    model = convolutions(nn.Conv3d, nn.BatchNorm3d, 32, 4)
    return training(model, [torch.randn(4, 32, 64, 64, 64)], edit, FP16)


@program("channels_last compile")
def audio(edit):
    if edit == "channels_last":

        def of_height_1(inputs, outputs, size, padding):
            return nn.Conv2d(inputs, outputs, (1, size), padding=(0, padding))

        model = convolutions(of_height_1, nn.BatchNorm2d, 256)
        return training(model, [torch.randn(32, 256, 1, 4096)], edit, BF16)
    model = convolutions(nn.Conv1d, nn.BatchNorm1d, 256)
    return training(model, [torch.randn(32, 256, 4096)], edit, BF16)


@program("channels_last compile")
def super_resolution(edit):
    model = convolutions(nn.Conv2d, nn.Identity, 64, 8)
    return training(model, [torch.randn(32, 64, 128, 128)], edit, BF16)


# Attention.


@program("fused_attention compile")
def causal_attention(edit):
    hidden = torch.ones(1024, 1024, dtype=torch.bool).triu(1)

    def attend(q, k, v):
        if edit == "fused_attention":
            return F.scaled_dot_product_attention(q, k, v, dropout_p=0.1, is_causal=True)
        scores = (q @ k.transpose(-2, -1) / 8).masked_fill(hidden, -math.inf)
        return F.dropout(scores.softmax(-1), 0.1) @ v

    return training(transformer(3, 768, 12, attend), [torch.randn(8, 1024, 768)], edit, BF16)


@program("fused_attention compile")
def patches_197(edit):
    attend = F.scaled_dot_product_attention if edit == "fused_attention" else written
    model = transformer(6, 768, 12, attend).half()
    return inference(model, [torch.randn(128, 197, 768, dtype=FP16)], edit)


@program("fused_attention allow_tf32 use_16_bits")
def attention_fp32(edit):
    attend = F.scaled_dot_product_attention if edit == "fused_attention" else written
    return training(transformer(2, 256, 8, attend), [torch.randn(4, 2048, 256)], edit)


@program("fused_attention compile")
def llama_eager(edit):
    from transformers import LlamaConfig, LlamaModel

    config = LlamaConfig(
        vocab_size=1024,
        hidden_size=2048,
        intermediate_size=5632,
        num_hidden_layers=3,
        num_attention_heads=16,
        num_key_value_heads=4,
        use_cache=False,
        attn_implementation="sdpa" if edit == "fused_attention" else "eager",
    )
    return inference(LlamaModel(config).to(BF16), [torch.randint(1024, (2, 4096))], edit)


@program("fused_attention cuda_graph")
def needs_weights(edit):
    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.layers = nn.ModuleList(nn.MultiheadAttention(512, 8) for _ in range(4))

        def forward(self, x):
            for layer in self.layers:
                x = x + layer(x, x, x, need_weights=edit != "fused_attention")[0]
            return x

    return training(Model(), [torch.randn(512, 32, 512)], edit, BF16)


@program("fused_attention compile")
def short_attention(edit):
    attend = F.scaled_dot_product_attention if edit == "fused_attention" else written
    model = transformer(3, 1024, 8, attend).to(BF16)
    return training(model, [torch.randn(256, 64, 1024, dtype=BF16)], edit)


# Copies of strided views.


@program("avoid_copy compile")
def transposed_weights(edit):
    weights = [torch.randn(4096, 4096, dtype=BF16) / 64 for _ in range(8)]

    def model(x):
        for weight in weights:
            x = torch.relu(x @ (weight.t() if edit == "avoid_copy" else weight.t().contiguous()))
        return x

    return inference(model, [torch.randn(2048, 4096, dtype=BF16)], edit)


@program("avoid_copy compile")
def contiguous_heads(edit):
    def attend(*heads):
        heads = heads if edit == "avoid_copy" else [each.contiguous() for each in heads]
        return F.scaled_dot_product_attention(*heads)

    model = transformer(4, 256, 4, attend).to(BF16)
    return inference(model, [torch.randn(512, 256, 256, dtype=BF16)], edit)


@program("avoid_copy compile")
def gram_matrices(edit):
    def model(features):
        other = features.transpose(1, 2)
        return (features @ (other if edit == "avoid_copy" else other.contiguous())).square().mean()

    return inference(model, [torch.randn(64, 256, 16384, dtype=FP16)], edit)


@program("compile")
def needed_copies(edit):
    layer = nn.Linear(256, 256).to(BF16)

    def model(x):
        for _ in range(4):
            windows = x.view(64, 8, 8, 8, 8, 256).transpose(2, 3).reshape(-1, 64, 256)
            x = layer(windows).view(64, 64, 64, 256)
        return x

    return inference(model, [torch.randn(64, 64, 64, 256, dtype=BF16)], edit)


# Small products.


@program("batch_products cuda_graph")
def experts(edit):
    up, down = torch.randn(64, 512, 1024, dtype=BF16), torch.randn(64, 1024, 512, dtype=BF16)

    def model(x):
        if edit == "batch_products":
            return torch.bmm(torch.bmm(x, up).relu(), down)
        return torch.stack([(x[n] @ up[n]).relu() @ down[n] for n in range(64)])

    return inference(model, [torch.randn(64, 128, 512, dtype=BF16)], edit)


@program("batch_products cuda_graph allow_tf32")
def each_sample(edit):
    def model(a, b):
        if edit == "batch_products":
            return torch.bmm(a, b)
        out = torch.empty_like(a)
        for n in range(len(a)):
            out[n] = a[n] @ b[n]
        return out

    return inference(model, [torch.randn(256, 128, 128), torch.randn(256, 128, 128)], edit)


@program("batch_products cuda_graph")
def many_heads(edit):
    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.trunk = mlp(1024, 4096, 1024)
            count, width = (1, 32 * 64) if edit == "batch_products" else (32, 64)
            self.heads = nn.ModuleList(nn.Linear(1024, width) for _ in range(count))

        def forward(self, x):
            x = self.trunk(x)
            return torch.cat([head(x) for head in self.heads], 1)

    return training(Model().to(BF16), [torch.randn(2048, 1024, dtype=BF16)], edit)


@program("cuda_graph allow_tf32")
def recurrence(edit):
    weight = torch.randn(256, 256) / 16

    def model(inputs):
        states = [inputs[0]]
        for x in inputs:
            states.append(torch.tanh(torch.addmm(x, states[-1], weight)))
        return torch.stack(states)

    return inference(model, [torch.randn(100, 64, 256)], edit)


@program("cuda_graph compile compile_to_graph")
def deep_and_narrow(edit):
    model = mlp(*[256] * 40, activation=nn.ReLU).half()
    return inference(model, [torch.randn(128, 256, dtype=FP16)], edit)


@program("batch_products fused_attention cuda_graph")
def each_head(edit):
    weights = torch.randn(3, 12, 768, 64, dtype=BF16) / 32

    def model(x):
        if edit in ("batch_products", "fused_attention"):
            attend = written if edit == "batch_products" else F.scaled_dot_product_attention
            heads = torch.einsum("btc,khcd->kbhtd", x, weights)
            return attend(*heads).transpose(1, 2).flatten(2)
        heads = [written(*(x @ weights[part, n] for part in range(3))) for n in range(12)]
        return torch.cat(heads, 2)

    return inference(model, [torch.randn(16, 256, 768, dtype=BF16)], edit)


# Models from libraries, with no mistake put in.


def from_timm(name):
    import timm

    return timm.create_model(name)


@program("channels_last use_16_bits compile")
def mobilenet_fp32(edit):
    return inference(vision("mobilenet_v3_large"), images(256), edit)


@program("channels_last use_16_bits")
def efficientnet_fp32(edit):
    return training(vision("efficientnet_b0"), images(128), edit)


@program("channels_last")
def mobilenet_training(edit):
    return training(vision("mobilenet_v2"), images(256), edit, FP16)


@program("channels_last")
def densenet_inference(edit):
    return inference(vision("densenet121"), images(256), edit, FP16)


@program("channels_last compile")
def resnext_inference(edit):
    return inference(vision("resnext50_32x4d").to(BF16), images(256, BF16), edit)


@program("channels_last")
def swin_inference(edit):
    return inference(vision("swin_t"), images(128), edit, BF16)


@program("compile")
def mixer_inference(edit):
    return inference(from_timm("mixer_b16_224").half(), images(128, FP16), edit)


@program("channels_last compile")
def unet_training(edit):
    def twice(inputs, outputs):
        parts = [
            (nn.Conv2d(each, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU())
            for each in (inputs, outputs)
        ]
        return nn.Sequential(*parts[0], *parts[1])

    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.down, self.middle = twice(3, 64), twice(64, 128)
            self.grow, self.up = nn.ConvTranspose2d(128, 64, 2, 2), twice(128, 64)

        def forward(self, x):
            x = self.down(x)
            return self.up(torch.cat([x, self.grow(self.middle(F.max_pool2d(x, 2)))], 1))

    return training(Model(), images(16, size=256), edit, FP16)


@program("pad_dimension fused_attention compile")
def bert_training(edit):
    from transformers import BertConfig, BertForMaskedLM

    config = BertConfig(
        vocab_size=30528 if edit == "pad_dimension" else 30522,
        num_hidden_layers=3,
        attn_implementation="sdpa" if edit == "fused_attention" else "eager",
    )
    words = torch.randint(30522, (48, 512))

    def loss_of(output):
        return F.cross_entropy(output.logits.flatten(0, 1), words.flatten())

    return training(BertForMaskedLM(config), [words], edit, BF16, loss_of, adam="fused")


@program("allow_tf32 use_16_bits")
def t5_fp32(edit):
    from transformers import T5Config, T5EncoderModel

    return inference(T5EncoderModel(T5Config()), [torch.randint(32000, (32, 512))], edit)


# Programs that are well tuned.


@program()
def tuned_transformer(edit):
    model = torch.compile(transformer(4, 1024, 8).to(BF16))
    return training(model, [torch.randn(16, 1024, 1024, dtype=BF16)], edit, adam="fused")


@program()
def tuned_resnet(edit):
    model = vision("resnet18").half().to(memory_format=torch.channels_last)
    x = images(512, FP16)[0].to(memory_format=torch.channels_last)
    return inference(model, [x], "compile")


@program("compile")
def tuned_mlp(edit):
    model = mlp(4096, 8192, 8192, 4096).to(BF16)
    return training(model, [torch.randn(8192, 4096, dtype=BF16)], edit, adam="fused")
