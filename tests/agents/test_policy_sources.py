"""A `Policy` from a MaskablePPO, and from an ONNX file."""

import pickle

import numpy as np
import pytest

import agents
import kabooenv
from experiments.tournament import Settings, tournament

BOTH = {"observation": "float", "actions": "sensible"}


@pytest.fixture(scope="module")
def batch():
    batch = kabooenv.batch(64, 0, num_players=2, skip_forced=True, **BOTH)
    for _ in range(9):
        batch.step(batch.random_actions())
    return batch


@pytest.mark.parametrize("normalised", [False, True])
def test_from_sb3_chooses_as_the_model_does(batch, normalised, tmp_path):
    contrib = pytest.importorskip("sb3_contrib")
    from stable_baselines3.common.vec_env import VecNormalize

    env = agents.sb3_env("kaboo", 8, 0, num_players=2, **BOTH)
    env = VecNormalize(env) if normalised else env
    model = contrib.MaskablePPO("MlpPolicy", env, 0.01, n_steps=8, n_epochs=1, seed=0).learn(64)
    if not normalised:
        model.save(tmp_path / "model")
        model = contrib.MaskablePPO.load(tmp_path / "model")
    seen = env.normalize_obs(batch.observation) if normalised else batch.observation
    masks = batch.action_mask.astype(bool)
    best = model.predict(seen, action_masks=masks, deterministic=True)[0]
    chances = model.policy.get_distribution(model.policy.obs_to_tensor(seen)[0], masks)

    policies = [agents.Policy.from_sb3(model, deterministic) for deterministic in (True, False)]
    model.policy.action_net.weight.data.zero_()  # a policy is a copy
    assert (policies[0].observation, policies[0].actions) == ("float", "sensible")
    greedy, drawing = (agents.load(pickle.loads(pickle.dumps(p)), batch.rules) for p in policies)
    assert np.array_equal(greedy.act_batch(batch), best)
    expected = chances.distribution.probs.detach().numpy()
    assert drawing.probabilities(batch) == pytest.approx(expected, abs=1e-6)


def test_a_torch_module_is_handed_tensors_and_must_be_wrapped(batch):
    torch = pytest.importorskip("torch")

    class Network(torch.nn.Linear):
        def forward(self, observations, masks):
            return super().forward(observations).masked_fill(~masks, -torch.inf).softmax(1)

    network = Network(batch.layout.size, len(batch.action_names))
    bot = agents.load(agents.Policy(network, **BOTH), batch.rules)
    expected = network(torch.tensor(batch.observation), torch.tensor(batch.action_mask).bool())
    assert bot.probabilities(batch) == pytest.approx(expected.detach().numpy(), abs=1e-6)
    for unwrapped in (network, network.forward, "model.zip"):
        with pytest.raises(ValueError, match=r"Wrap a network in agents\.Policy"):
            agents.load(unwrapped, batch.rules)
    with pytest.warns(UserWarning, match='Give actions="sensible"'):
        assert agents.Policy(network, observation="float").actions == "legal"


def test_from_sb3_refuses_anything_else():
    with pytest.raises(ValueError, match="takes a MaskablePPO"):
        agents.Policy.from_sb3("model.zip")


def write_onnx(path, batch, recurrent=False, **metadata):
    """Its weights are the squares of a linear layer, times the mask."""
    onnx = pytest.importorskip("onnx")
    helper, floats = onnx.helper, onnx.TensorProto.FLOAT
    widths = {"seen": batch.layout.size, "masks": len(batch.action_names), "state": 2}
    matrix = np.random.default_rng(0).normal(size=(widths["seen"], widths["masks"]))
    nodes = [
        helper.make_node("MatMul", ["seen", "matrix"], ["sums"]),
        helper.make_node("Mul", ["sums", "sums"], ["squares"]),
        helper.make_node("Mul", ["squares", "masks"], ["weights"]),
        helper.make_node("Exp", ["state"], ["new_state"]),
    ]
    inputs = [helper.make_tensor_value_info(n, floats, ["games", widths[n]]) for n in widths]
    outputs = [helper.make_tensor_value_info(n, floats, None) for n in ("weights", "new_state")]
    graph = helper.make_graph(
        nodes[: 3 + recurrent],
        "policy",
        inputs[: 2 + recurrent],
        outputs[: 1 + recurrent],
        [onnx.numpy_helper.from_array(matrix.astype(np.float32), "matrix")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, metadata)
    onnx.save(model, path)
    return matrix


@pytest.mark.parametrize("state", [{}, {"state_size": "2"}])
def test_an_onnx_file_is_a_bot(batch, tmp_path, state):
    pytest.importorskip("onnxruntime")
    matrix = write_onnx(tmp_path / "mine.onnx", batch, bool(state), **BOTH, **state)
    bot = pickle.loads(pickle.dumps(agents.load(tmp_path / "mine.onnx", batch.rules)))
    weights = (batch.observation @ matrix) ** 2 * batch.action_mask
    assert bot.probabilities(batch) == pytest.approx(
        weights / weights.sum(1, keepdims=True), abs=1e-3
    )
    with pytest.raises(ValueError, match=r"mine\.onnx.* with 4 players .* fits a table of 2"):
        agents.load(tmp_path / "mine.onnx", kabooenv.Rules())
    with pytest.raises(ValueError, match="fits a table of 2"):
        tournament(
            Settings(kabooenv.Rules(), [tmp_path / "mine.onnx", "random"], out=tmp_path / "r")
        )


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"observation": "float"}, "its metadata must say .* actions"),
        ({**BOTH, "memory": "some"}, "memory must be"),
        ({**BOTH, "state_size": "many"}, "state_size must be"),
        ({**BOTH, "state_size": "2"}, "has 2 inputs"),
        (b"", "is cut short"),
        (b"not a model", "is cut short"),
        (None, "there is no such file"),
    ],
)
def test_a_bad_onnx_file_is_refused_by_name(batch, tmp_path, metadata, message):
    pytest.importorskip("onnxruntime")
    if isinstance(metadata, dict):
        write_onnx(tmp_path / "bad.onnx", batch, **metadata)
    elif metadata is not None:
        (tmp_path / "bad.onnx").write_bytes(metadata)
    with pytest.raises(ValueError, match=f"bad.onnx: {message}"):
        agents.load(tmp_path / "bad.onnx", batch.rules)
