"""Writes the fixtures in this folder. It needs PyTorch, onnx and onnxscript."""

import json

import torch
from torch import nn

torch.manual_seed(1)
expected = {}


class Encoders(nn.Module):
    def __init__(self):
        super().__init__()
        self.left, self.right, self.top = nn.Linear(2, 3), nn.Linear(1, 2), nn.Linear(5, 2)

    def forward(self, x):
        return self.top(torch.cat([self.left(x[:, :2]).tanh(), self.right(x[:, 2:])], 1))


class Skip(nn.Linear):
    def forward(self, x):
        return x + super().forward(x)


def stack():
    return nn.Sequential(
        nn.Linear(3, 4), nn.GELU(), nn.Linear(4, 4, bias=False), nn.SiLU(), nn.Dropout(), nn.Linear(4, 4), nn.Softplus(),
        nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 2), nn.Softmax(-1))


def after_layer(module):
    return nn.Sequential(nn.Linear(3, 2), module)


def export(name, model, dtype=torch.float32, shape=(4, 3), good=True, **options):
    model, x = model.to(dtype).eval(), 3 * torch.randn(shape, dtype=dtype)
    path = name + ".onnx"
    torch.onnx.export(model, (x,), path, verbose=False, **options)
    if options["dynamo"]:  # which records the paths of its sources
        import onnx
        graph = onnx.load(path, load_external_data=False)
        for node in graph.graph.node:
            del node.metadata_props[:]
        onnx.save(graph, path)
    if good:
        expected[name] = {"input": x.flatten().tolist(), "output": model(x).flatten().tolist()}


for exporter, options in {"script": {"dynamo": False}, "dynamo": {"dynamo": True, "external_data": False}}.items():
    export(exporter + "-float32", stack(), **options)
    export(exporter + "-float64", stack(), torch.float64, **options)
    export(exporter + "-erf", stack(), opset_version=18, **options)
    export(exporter + "-sequence", stack(), shape=(2, 2, 3), **options)
    export(exporter + "-encoders", Encoders(), **options)
    export(exporter + "-approximate", after_layer(nn.GELU("tanh")), good=False, **options)
    export(exporter + "-approximate-spelt", after_layer(nn.GELU("tanh")), good=False, opset_version=18, **options)
export("script-unfolded", stack(), dynamo=False, do_constant_folding=False, keep_initializers_as_inputs=True)
export("external", nn.Sequential(nn.Linear(3, 24), nn.GELU(), nn.Linear(24, 3)), dynamo=True)
for name, model in {
    "relu": after_layer(nn.ReLU()), "sigmoid": after_layer(nn.Sigmoid()), "steep-softplus": after_layer(nn.Softplus(2)),
    "batch-softmax": after_layer(nn.Softmax(0)), "skip": Skip(3, 3),
}.items():
    export(name, model, good=False, dynamo=False)
with open("expected.json", "w") as file:
    json.dump(expected, file)
