"""A MaskablePPO, a torch module and an ONNX file each play as they do at home."""

import copy
import json
import pickle

import gymnasium
import numpy as np
import onnx
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecFrameStack, VecMonitor, VecNormalize

import agents
import kabooenv
from agents.match import win_rate
from experiments.tournament import Settings, tournament

BOTH = {"observation": "float", "actions": "sensible"}


@pytest.fixture(scope="module")
def batch():
    batch = kabooenv.batch(64, 0, num_players=2, skip_forced=True, **BOTH)
    for _ in range(9):
        batch.step(batch.random_actions())
    return batch


class Extractor(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 32)
        layer = torch.nn.Linear(space.shape[0], 32)
        self.layers = torch.nn.Sequential(layer, torch.nn.BatchNorm1d(32), torch.nn.Dropout())

    def forward(self, observations):
        return self.layers(observations)


def learner(**settings):
    return agents.sb3_env("kaboo", 8, 0, num_players=2, **settings)


def learnt(env, **policy):
    model = MaskablePPO("MlpPolicy", env, 0.01, n_steps=8, n_epochs=1, seed=0, policy_kwargs=policy)
    return model.learn(64)


def reloaded(model, folder, env=None):
    model.save(folder / "model")
    return MaskablePPO.load(folder / "model", env)


@pytest.mark.parametrize("kind", ["saved", "normalised", "rewards normalised", "two extractors"])
def test_from_sb3_chooses_as_the_model_does(batch, kind, tmp_path):
    env, seen, masks = learner(), batch.observation, batch.action_mask.astype(bool)
    if "normalised" in kind:
        env = VecNormalize(env, norm_obs=kind == "normalised")
    apart = {"share_features_extractor": False, "features_extractor_class": Extractor}
    model = learnt(env, **apart if kind == "two extractors" else {})
    if kind == "normalised":
        seen = env.normalize_obs(seen)
    elif kind != "two extractors":
        model = reloaded(model, tmp_path)

    policies = [agents.Policy.from_sb3(model, deterministic) for deterministic in (True, False)]
    best = model.predict(seen, action_masks=masks, deterministic=True)[0]
    chances = model.policy.get_distribution(model.policy.obs_to_tensor(seen)[0], masks)
    model.policy.action_net.weight.data.zero_()  # a policy is a copy

    greedy, drawing = (agents.load(pickle.loads(pickle.dumps(p)), batch.rules) for p in policies)
    assert np.array_equal(greedy.act_batch(batch), best)
    expected = chances.distribution.probs.detach().numpy()
    assert drawing.probabilities(batch) == pytest.approx(expected, abs=1e-6)


def test_a_model_that_has_lost_its_normaliser_is_refused(tmp_path):
    model = learnt(env := VecNormalize(learner()))
    for given in (None, learner(), VecNormalize(learner())):
        with pytest.raises(ValueError, match=r"VecNormalize\.load"):
            agents.Policy.from_sb3(reloaded(model, tmp_path, given))
    env.save(tmp_path / "statistics")
    whole = reloaded(model, tmp_path, VecNormalize.load(tmp_path / "statistics", learner()))
    assert win_rate(whole, model, 8, 0).mean == 0.5


def test_a_model_has_the_settings_and_rules_of_its_latest_environment(tmp_path):
    def told(model):
        policy = agents.Policy.from_sb3(model)
        return policy.actions, policy.memory, policy.rules.pairs

    model = learnt(learner(memory="faces", actions="legal", max_turns=2))
    later = learner(memory="none", pairs=True, max_turns=2)
    assert told(model) == ("legal", "faces", False)
    assert told(reloaded(model, tmp_path, later)) == ("sensible", "none", True)
    model.set_env(later)
    assert told(model.learn(128)) == told(reloaded(model, tmp_path)) == ("sensible", "none", True)
    with pytest.raises(ValueError, match="trained with pairs=True"):
        agents.load(model, later.rules.replace(pairs=False))
    agents.load(agents.Policy.from_sb3(model, rules=None), later.rules.replace(pairs=False))


@pytest.mark.parametrize("wrapped", ["by hand", "by set_env"])
def test_a_saved_model_remembers_its_move_to_a_monitored_environment(wrapped, tmp_path):
    options = {"num_players": 2, "max_turns": 2}
    model = learnt(agents.sb3_env("kaboo", 1, 0, actions="legal", **options))
    if wrapped == "by hand":
        model.set_env(VecMonitor(agents.sb3_env("kaboo", 1, 0, pairs=True, **options)))
    else:
        model.set_env(gymnasium.make("cardtable/Kaboo-v0", pairs=True, **options))
    policy = agents.Policy.from_sb3(reloaded(model.learn(32), tmp_path))
    assert (policy.actions, policy.rules.pairs) == ("sensible", True)


def test_from_sb3_refuses_what_it_cannot_play_as_at_home():
    with pytest.raises(ValueError, match="takes a MaskablePPO, not 'model"):
        agents.Policy.from_sb3("model.zip")
    with pytest.raises(ValueError, match="takes a MaskablePPO, not a PPO"):
        agents.load(PPO("MlpPolicy", env := learner(), n_steps=8), env.rules)
    with pytest.raises(ValueError, match="If a wrapper changed them"):
        agents.load(MaskablePPO("MlpPolicy", VecFrameStack(env, 2), n_steps=8), env.rules)


class Network(torch.nn.Module):
    def __init__(self, batch):
        super().__init__()
        self.body = Extractor(np.zeros(batch.layout.size))
        self.head = torch.nn.Linear(32, len(batch.action_names))

    def forward(self, observations, masks):
        return self.head(self.body(observations)).masked_fill(~masks, -torch.inf).softmax(1)

    def of_arrays(self, observations, masks):
        return self(torch.from_numpy(observations), torch.from_numpy(masks))


@pytest.mark.parametrize("method", [None, "forward", "of_arrays"])
def test_a_torch_module_plays_in_evaluation_mode_and_is_left_as_it_was(batch, method):
    network = Network(batch)
    network.head.eval()
    at_home = copy.deepcopy(network).eval()
    policy = agents.Policy(getattr(network, method) if method else network, **BOTH)
    expected = at_home.of_arrays(batch.observation, batch.action_mask.astype(bool)).detach()
    for each in (policy, pickle.loads(pickle.dumps(policy))):
        found = agents.load(each, batch.rules).probabilities(batch)
        assert found == pytest.approx(expected.numpy(), abs=1e-6)
    torch.testing.assert_close(network.state_dict(), at_home.state_dict())
    assert (network.body.layers[2].training, network.head.training) == (True, False)


def test_a_network_must_be_wrapped(batch):
    for unwrapped in (Network(batch), Network(batch).forward, "model.zip"):
        with pytest.raises(ValueError, match=r"Wrap a network in agents\.Policy"):
            agents.load(unwrapped, batch.rules)


def write_onnx(path, batch, recurrent=False, seed=0, kind=None, rows="games", opset=17, **metadata):
    """Its weights are the squares of a linear layer, times the mask.

    With a seed, they are in a second file.
    """
    helper, floats = onnx.helper, onnx.TensorProto.FLOAT
    widths = {"seen": batch.layout.size, "masks": len(batch.action_names), "state": 2}
    matrix = np.random.default_rng(seed).normal(size=(widths["seen"], widths["masks"]))
    nodes = [
        helper.make_node("Cast", ["seen"], ["floats"], to=floats),
        helper.make_node("MatMul", ["floats", "matrix"], ["sums"]),
        helper.make_node("Mul", ["sums", "sums"], ["squares"]),
        helper.make_node("Mul", ["squares", "masks"], ["weights"]),
        helper.make_node("Exp", ["state"], ["new_state"]),
    ]
    inputs = [helper.make_tensor_value_info(n, floats, [rows, widths[n]]) for n in widths]
    inputs[0].type.tensor_type.elem_type = kind or floats
    outputs = [helper.make_tensor_value_info(n, floats, None) for n in ("weights", "new_state")]
    graph = helper.make_graph(
        nodes[: 4 + recurrent],
        "policy",
        inputs[: 2 + recurrent],
        outputs[: 1 + recurrent],
        [onnx.numpy_helper.from_array(matrix.astype(np.float32), "matrix")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8)
    helper.set_model_props(model, metadata)
    onnx.save(model, path, save_as_external_data=bool(seed), location=f"{path.name}.data")
    return matrix


@pytest.mark.parametrize("state", [{}, {"state_size": "2"}])
def test_an_onnx_file_is_a_bot(batch, tmp_path, state):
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


def test_weights_in_a_second_file_are_those_beside_the_first(batch, tmp_path, monkeypatch):
    (tmp_path / "there").mkdir()
    write_onnx(tmp_path / "mine.onnx", batch, seed=1, **BOTH)
    matrix = write_onnx(tmp_path / "there" / "mine.onnx", batch, seed=2, **BOTH)
    monkeypatch.chdir(tmp_path)
    sent = pickle.dumps(agents.load("there/mine.onnx", batch.rules))
    (tmp_path / "there" / "mine.onnx.data").unlink()
    weights = (batch.observation @ matrix) ** 2 * batch.action_mask
    assert np.array_equal(pickle.loads(sent).probabilities(batch).argmax(1), weights.argmax(1))
    with pytest.raises(ValueError, match=r"weights in mine\.onnx\.data, which is missing"):
        agents.load("there/mine.onnx", batch.rules)


def test_an_onnx_file_may_carry_its_rules(batch, tmp_path):
    about = {"game": "kaboo-v0", "options": json.dumps(batch.rules.options())}
    write_onnx(tmp_path / "mine.onnx", batch, **BOTH, **about)
    agents.load(tmp_path / "mine.onnx", batch.rules.replace(max_turns=20))
    with pytest.raises(ValueError, match="trained with call='known'"):
        agents.load(tmp_path / "mine.onnx", batch.rules.replace(call="claim"))


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"observation": "float"}, "its metadata must say .* actions"),
        ({**BOTH, "memory": "some"}, "memory must be"),
        ({**BOTH, "state_size": "many"}, "state_size must be"),
        ({**BOTH, "state_size": "2"}, "has 2 inputs"),
        ({**BOTH, "game": "kaboo-v0"}, "its metadata has game, and so needs options"),
        ({**BOTH, "game": "snap", "options": "{}"}, "there is no game 'snap'"),
        ({**BOTH, "kind": onnx.TensorProto.INT8}, "takes its observations as int8"),
        ({**BOTH, "rows": 64}, "takes just 64 rows"),
        ({**BOTH, "opset": 99}, "ONNX Runtime cannot run it.*Opset 99"),
        (b"", "is cut short"),
        (b"not a model", "is cut short"),
        (None, "there is no such file"),
    ],
)
def test_a_bad_onnx_file_is_refused_by_name(batch, tmp_path, metadata, message):
    if isinstance(metadata, dict):
        write_onnx(tmp_path / "bad.onnx", batch, **metadata)
    elif metadata is not None:
        (tmp_path / "bad.onnx").write_bytes(metadata)
    with pytest.raises(ValueError, match=f"bad.onnx: {message}"):
        agents.load(tmp_path / "bad.onnx", batch.rules)
