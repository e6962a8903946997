PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
# An index to install torch from, such as https://download.pytorch.org/whl/cpu for no CUDA.
TORCH_INDEX ?=

EXTRAS_demo := train
EXTRAS_test := train,cluster,onnx,openspiel,dev
EXTRAS_examples := train,examples
EXTRAS_benchmarl := train,benchmarl
EXTRAS_bench := train,bench
extras = $(if $(EXTRAS_$*),[$(EXTRAS_$*)])

.PHONY: demo install test lint examples benchmarl bench oldest

demo: $(VENV)/installed-demo
	$(BIN)/python -m tools.demo

install: $(VENV)/installed-plain

test: $(VENV)/installed-test
	$(BIN)/python -m pytest -q -n 2 --dist worksteal

lint: $(VENV)/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy examples/kuhn/kuhnenv

# Short runs. With no flags, each learns for as long as the manual says.
examples: $(VENV)/installed-examples
	$(BIN)/python examples/maskable_ppo.py 160000 --deals 300
	$(BIN)/python examples/selfplay_ppo.py --total-timesteps 300000 --num-envs 256 --deals 300
	$(BIN)/python examples/memory_ppo.py --total-timesteps 260000 --imitation 0.95 --deals 300
	$(BIN)/python examples/tianshou_dqn.py
	$(BIN)/python examples/torchrl_reinforce.py
	$(BIN)/python examples/openspiel_nfsp_ismcts.py --game kungfood --episodes 200 --simulations 10 --deals 15
	$(BIN)/python examples/text_bot.py smallkaboo --deals 1
	$(BIN)/python examples/blind_spot.py heuristic
	PYTHONPATH=examples $(BIN)/cardtable tournament kaboo --players 2 --bots my_bot:Thrifty heuristic --deals 50
	PYTHONPATH=examples/kuhn $(BIN)/python -c "import kuhnenv, cardtable.testing as t; t.check_game(kuhnenv.GAME)"
	$(MAKE) benchmarl VENV=$(VENV)-benchmarl

benchmarl: $(VENV)/installed-benchmarl
	$(BIN)/python examples/benchmarl_mappo.py 4000 --deals 200

bench: $(VENV)/installed-bench
	$(BIN)/cardtable bench --full

# pip cannot pick the lowest versions, and uv can.
oldest:
	$(PYTHON) -m venv --clear .venv-oldest
	.venv-oldest/bin/python -m pip install --quiet uv
	.venv-oldest/bin/uv pip install --python .venv-oldest --resolution lowest-direct -e ".[dev,openspiel]"
	NUMBA_CACHE_DIR=.venv-oldest/cache .venv-oldest/bin/python -m pytest -q -n 2 \
		tests/cardtable tests/kabooenv tests/kungfoodenv tests/agents/test_single_agent.py

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed-%: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	@echo "Installing cardtable$(extras) into $(VENV)"
	@$(if $(and $(TORCH_INDEX),$(findstring train,$(EXTRAS_$*))),\
		$(BIN)/python -m pip install --quiet --constraint constraints.txt --index-url "$(TORCH_INDEX)" torch)
	@$(BIN)/python -m pip install --quiet --constraint constraints.txt -e ".$(extras)"
	@touch $@
