"""Programs that were scored blind: their estimates were written down before their times were read.

The first edit of each is the one that it was written for. A program named `tuned` needs none.
"""

import timm
import torch
import torch.nn.functional as F
import transformers as hf
from programs import images, mlp, transformer, vision
from steps import BF16, FP16, inference, program, training
from torch import nn

NHWC = torch.channels_last


def next_words(words):
    def loss_of(output):
        logits = getattr(output, "logits", output)
        return F.cross_entropy(logits.flatten(0, 1), words.flatten())

    return loss_of


def hidden_mean(output):
    return output.last_hidden_state.square().mean()


# Dimensions that spoil alignment.


@program("pad_dimension compile")
def bart_decoder(edit):
    config = hf.BartConfig(
        vocab_size=50304 if edit == "pad_dimension" else 50265, decoder_layers=2, use_cache=False
    )
    words = torch.randint(50265, (16, 512))
    return training(hf.BartForCausalLM(config), [words], edit, BF16, next_words(words), "fused")


@program("pad_dimension compile")
def click_model(edit):
    features = 3392 if edit == "pad_dimension" else 3357

    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.cross = nn.ModuleList(nn.Linear(features, features) for _ in range(3))
            self.top = mlp(features, 1024, 256, 8, activation=nn.ReLU)

        def forward(self, first):
            x = first
            for layer in self.cross:
                x = first * layer(x) + x
            return self.top(x).sigmoid()

    return inference(Model().half(), [torch.randn(8192, features, dtype=FP16)], edit)


@program("pad_dimension")
def word_model(edit):
    vocabulary = 33280 if edit == "pad_dimension" else 33278

    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.embed, self.gru = nn.Embedding(vocabulary, 1024), nn.GRU(1024, 1024)
            self.head = nn.Linear(1024, vocabulary)

        def forward(self, words):
            return self.head(self.gru(self.embed(words))[0])

    words = torch.randint(33278, (35, 512))
    return training(Model(), [words], edit, FP16, next_words(words))


# Products in 32 bits.


@program("allow_tf32 use_16_bits compile")
def radiance_field(edit):
    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.first = mlp(64, 256, 256, 256, 256, activation=nn.ReLU)
            self.second = mlp(320, 256, 256, 256, 4, activation=nn.ReLU)

        def forward(self, x):
            return self.second(torch.cat([x, self.first(x).relu()], 1))

    return training(Model(), [torch.randn(1 << 18, 64)], edit, adam=True)


@program("allow_tf32 use_16_bits")
def distilbert_fp32(edit):
    model = hf.DistilBertModel(hf.DistilBertConfig(n_layers=4))
    words = torch.randint(30522, (32, 128))
    return training(model, [words], edit, loss_of=hidden_mean, adam=True, reads=True)


@program("allow_tf32 use_16_bits")
def gmlp_fp32(edit):
    return inference(timm.create_model("gmlp_s16_224"), images(64), edit)


@program("use_16_bits compile", tf32=True)
def qwen_tf32(edit):
    config = hf.Qwen2Config(
        vocab_size=1024,
        hidden_size=1536,
        intermediate_size=8960,
        num_hidden_layers=2,
        num_attention_heads=12,
        num_key_value_heads=12,
        use_cache=False,
    )
    return inference(hf.Qwen2Model(config), [torch.randint(1024, (16, 1024))], edit)


# Convolutions.


@program("channels_last compile cuda_graph")
def regnet_training(edit):
    return training(vision("regnet_x_1_6gf"), images(128), edit, BF16)


@program("channels_last compile")
def mnasnet_inference(edit):
    return inference(vision("mnasnet1_0").half(), images(256, FP16), edit)


@program("channels_last compile")
def autoencoder(edit):
    def stage(layer, inputs, outputs):
        return layer(inputs, outputs, 4, 2, 1), nn.BatchNorm2d(outputs), nn.LeakyReLU(0.2)

    widths = [(3, 64), (64, 128), (128, 256)]
    parts = [stage(nn.Conv2d, *pair) for pair in widths]
    parts += [stage(nn.ConvTranspose2d, *pair[::-1]) for pair in widths[::-1]]
    model = nn.Sequential(*[each for part in parts for each in part][:-2])
    return training(model, images(256, size=128), edit, FP16)


# Attention.


@program("fused_attention compile")
def neox_eager(edit):
    config = hf.GPTNeoXConfig(
        vocab_size=1024,
        hidden_size=1024,
        intermediate_size=4096,
        num_hidden_layers=2,
        num_attention_heads=16,
        use_cache=False,
        attn_implementation="sdpa" if edit == "fused_attention" else "eager",
    )
    words = torch.randint(1024, (4, 2048))
    return training(hf.GPTNeoXModel(config), [words], edit, BF16, hidden_mean, "fused")


@program("fused_attention compile")
def latent_queries(edit):
    query, key, value, out = (nn.Linear(512, 512, dtype=FP16) for _ in range(4))

    def model(latents, data):
        for _ in range(3):
            parts = query(latents), key(data), value(data)
            q, k, v = (each.unflatten(2, (8, 64)).transpose(1, 2) for each in parts)
            if edit == "fused_attention":
                mixed = F.scaled_dot_product_attention(q, k, v)
            else:
                weights = (torch.einsum("bhid,bhjd->bhij", q, k) * 0.125).softmax(-1)
                mixed = torch.einsum("bhij,bhjd->bhid", weights, v)
            latents = latents + out(mixed.transpose(1, 2).flatten(2))
        return latents

    return inference(model, [torch.randn(16, n, 512, dtype=FP16) for n in (512, 4096)], edit)


@program("fused_attention compile")
def dino_eager(edit):
    kind = "sdpa" if edit == "fused_attention" else "eager"
    config = hf.Dinov2Config(num_hidden_layers=4, image_size=448, attn_implementation=kind)
    return inference(hf.Dinov2Model(config).to(BF16), images(32, BF16, 448), edit)


# Copies of strided views.


@program("avoid_copy compile")
def retrieval(edit):
    def model(queries, keys):
        keys = keys.t() if edit == "avoid_copy" else keys.t().contiguous()
        return (queries @ keys).max(1)

    return inference(model, [torch.randn(n, 768, dtype=FP16) for n in (1024, 1 << 19)], edit)


@program("avoid_copy compile")
def cached_keys(edit):
    layer = nn.Linear(2048, 2048, dtype=BF16)

    def model(x, cache):
        for both in cache:
            q = layer(x).unflatten(2, (16, 128)).transpose(1, 2)
            k, v = both[:, :, :, :1536]
            if edit != "avoid_copy":
                k, v = k.contiguous(), v.contiguous()
            x = x + F.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)
        return x

    cache = torch.randn(3, 2, 16, 16, 2048, 128, dtype=BF16)
    return inference(model, [torch.randn(16, 64, 2048, dtype=BF16), cache], edit)


# Small products.


@program("batch_products cuda_graph compile compile_to_graph")
def ensemble(edit):
    shapes = (64, 256), (256, 256), (256, 32)
    weights = [torch.randn(20, *shape, dtype=FP16) / 16 for shape in shapes]

    def member(x, first, second, third):
        return F.silu(F.silu(x @ first) @ second) @ third

    def model(x):
        if edit == "batch_products":
            return member(x.expand(20, -1, -1), *weights)
        return torch.stack([member(x, *each) for each in zip(*weights, strict=True)])

    return inference(model, [torch.randn(512, 64, dtype=FP16)], edit)


@program("batch_products cuda_graph compile compile_to_graph")
def relations(edit):
    weights = torch.randn(48, 256, 256, dtype=BF16) / 16

    def model(messages):
        if edit == "batch_products":
            return torch.bmm(messages, weights).sum(0).relu()
        return sum(each @ weight for each, weight in zip(messages, weights, strict=True)).relu()

    return inference(model, [torch.randn(48, 1024, 256, dtype=BF16)], edit)


# Operators that a compiler fuses.


@program("compile cuda_graph")
def inception_nhwc(edit):
    model = timm.create_model("inception_v3").half().to(memory_format=NHWC)
    return inference(model, [images(128, FP16, 299)[0].to(memory_format=NHWC)], edit)


@program("compile")
def gemma_inference(edit):
    config = hf.GemmaConfig(
        vocab_size=1024,
        hidden_size=1024,
        intermediate_size=4096,
        num_hidden_layers=3,
        num_attention_heads=8,
        num_key_value_heads=8,
        head_dim=128,
        use_cache=False,
    )
    return inference(hf.GemmaModel(config).to(BF16), [torch.randint(1024, (32, 1024))], edit)


# Programs that are well tuned.


@program()
def tuned_vgg(edit):
    model = torch.compile(vision("vgg11").features.to(BF16).to(memory_format=NHWC))
    return training(model, [images(128, BF16)[0].to(memory_format=NHWC)], edit)


@program()
def tuned_encoder(edit):
    model = transformer(3, 2048, 16).half()
    return inference(model, [torch.randn(8, 2048, 2048, dtype=FP16)], "compile")


@program("compile")
def tuned_roberta(edit):
    config = hf.RobertaConfig(
        vocab_size=1024,
        hidden_size=4096,
        intermediate_size=16384,
        num_hidden_layers=1,
        num_attention_heads=32,
        max_position_embeddings=514,
    )
    return inference(hf.RobertaModel(config).to(BF16), [torch.randint(3, 1024, (32, 512))], edit)
