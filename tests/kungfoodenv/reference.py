"""Kung Food's written rules again, in plain Python that shares no code with the engine.

`Reference.run` is a generator: it yields a seat and its legal actions, and is sent the answer. It
has no random numbers. It reads each toss, shuffle and gift from `after`, the table as the engine
left it after the same answer, and checks that the rules allow that result.
"""

from collections import Counter, defaultdict


class GameOverError(Exception):
    pass


class Reference:
    def __init__(self, rules, deck):
        self.rules, self.kinds, self.n = rules, rules.deck.by_id, rules.num_players
        self.hands = [list(deck[5 * seat : 5 * seat + 5]) for seat in range(self.n)]  # F2
        self.pile, self.discards, self.table, self.gone = list(deck[5 * self.n :]), [], [], []
        self.ki, self.charges = [rules.starting_ki] * self.n, [0] * self.n
        self.known = defaultdict(Counter)  # F4, by giver and receiver
        self.after = self.outcome = None
        self.shuffled = False  # in this step, so that the order of the pile is still open
        self.seen = Counter()  # the rarer turns of events, for the test to count

    def run(self):
        try:
            mover = yield from self.bidding()
            for _ in range(self.rules.max_turns or 50 * self.n):
                last = yield from self.turn(mover)
                yield from self.clear_up(mover)
                mover = (last + 1) % self.n
            self.end("turn_limit")
        except GameOverError:
            yield None, set()

    def end(self, ended_by):  # F15, F16
        winners = [seat for seat in range(self.n) if self.ki[seat] == max(self.ki)]
        self.seen[self.rules.victory, ended_by, "tie" if len(winners) > 1 else "lead"] += 1
        if self.rules.victory == "outright" and (ended_by != "knockout" or len(winners) > 1):
            winners = []
        self.outcome = tuple(winners), tuple(self.ki), ended_by
        raise GameOverError

    def rewards(self):
        winners, n = self.outcome[0], self.n
        if self.rules.reward == "score":
            return [(ki - (sum(self.ki) - ki) / (n - 1)) / self.rules.starting_ki for ki in self.ki]
        return [((n / len(winners) if seat in winners else 0) - 1) / (n - 1) for seat in range(n)]

    def change_ki(self, seat, amount):
        self.ki[seat] += amount
        if self.ki[seat] <= 0:
            self.end("knockout")

    def round_from(self, seat):
        return [(seat + places) % self.n for places in range(self.n)]

    def held(self, seat, card_type, fits=lambda kind: True):
        kinds = (self.kinds[card] for card in self.hands[seat])
        return {kind.id for kind in kinds if kind.type == card_type and fits(kind)}

    def paths(self, seat, trigger):
        return self.held(seat, "path", lambda kind: kind.trigger == trigger)

    def ask(self, seat, cards, may_pass):
        """The card that the seat gives up, or None."""
        answer = yield seat, {f"card:{card}" for card in cards} | ({"pass"} if may_pass else set())
        if answer == "pass":
            return None
        card = answer.removeprefix("card:")
        self.hands[seat].remove(card)
        for giver in range(self.n):
            self.known[giver, seat] -= Counter([card])
        return card

    def discard(self, seat):
        card = yield from self.ask(seat, self.hands[seat], False)
        self.discards.append(card)

    def draw(self, seat, count):  # F3
        for _ in range(count):
            if not self.pile and self.discards:
                self.pile, self.discards, self.shuffled = self.discards, [], True
                self.seen["reshuffle"] += 1
            if self.pile:
                card = self.newcomer(seat) if self.shuffled else self.pile[0]
                self.pile.remove(card)
                self.hands[seat].append(card)

    def newcomer(self, seat):
        return min(Counter(self.after.hands[seat]) - Counter(self.hands[seat]))

    def bidding(self):  # F6
        bids, passes, seat = [0] * self.n, 0, 0
        while passes < self.n:
            card = yield from self.ask(seat, self.held(seat, "start"), True)
            passes = 0 if card else passes + 1
            if card:
                self.discards.append(card)
                bids[seat] += self.kinds[card].value
            seat = (seat + 1) % self.n
        assert bids[self.after.mover] == max(bids)
        return self.after.mover

    def turn(self, seat):  # F7; returns the seat to whose left the next turn goes
        may_fight = self.held(seat, "start") and self.held(seat, "attack")
        targets = {f"target:{places}" for places in range(1, self.n) if may_fight}
        answer = yield seat, targets | {"pass"}
        if answer != "pass":
            return (yield from self.fight(seat, (seat + int(answer[7:])) % self.n))
        if self.hands[seat]:
            yield from self.discard(seat)
        self.draw(seat, 2)
        return seat

    def play_path(self, seat, card):  # F13
        self.seen[self.kinds[card].trigger] += 1
        (self.discards if self.rules.recycle_paths else self.gone).append(card)
        self.charges[seat] += 1
        self.change_ki(seat, self.kinds[card].value)

    def play(self, seat, card_type, sounds=None, must=False, blocked=False):
        """Asks for a card of a fight, and for any path cards before it. Returns its kind."""

        def fits(kind):
            own = kind.compatible if card_type == "block" else [kind.sound]
            return sounds is None or bool(set(own) & set(sounds))

        cards = self.held(seat, card_type, fits)
        while True:
            paths = self.paths(seat, card_type) if cards else set()
            paths |= self.paths(seat, "blocked") if blocked else set()
            card = yield from self.ask(seat, cards | paths, not (must and cards))
            if card not in paths:
                break
            must |= self.kinds[card].trigger == card_type
            self.play_path(seat, card)
        if card:
            self.table.append(card)
        return self.kinds.get(card)

    def window(self, attacker, target):  # F12; returns the interrupter, or None
        for seat in self.round_from(attacker)[1:]:
            if seat != target and (yield from self.play(seat, "interrupt")):
                for fighter, trigger in (attacker, "interrupted"), (target, "rescued"):
                    if card := (yield from self.ask(fighter, self.paths(fighter, trigger), True)):
                        self.play_path(fighter, card)
                self.draw(seat, 1)
                if self.hands[attacker]:
                    self.give(attacker, target)
                return seat
        return None

    def give(self, giver, receiver):  # F4, F12
        card = self.newcomer(receiver)
        self.hands[giver].remove(card)
        self.hands[receiver].append(card)
        for other in range(self.n):
            rest = self.known[other, giver] - Counter([card])
            self.known[other, giver] = rest if other == receiver else Counter()
        self.known[giver, receiver][card] += 1
        self.seen["gift"] += 1

    def fight(self, attacker, target):  # F8 to F11; returns as `turn` does
        yield from self.play(attacker, "start", must=True)
        if (interrupter := (yield from self.window(attacker, target))) is not None:
            return interrupter
        attack, damage = (yield from self.play(attacker, "attack", must=True)), 0
        while attack:
            unblockable = self.charges[attacker] > 0
            self.charges[attacker] -= unblockable
            if self.rules.explicit_calls:
                calls = {
                    f"say:{kind.sound}" for kind in self.kinds.values() if kind.type == "attack"
                }
                if (yield attacker, calls | {"pass"}) != f"say:{attack.sound}":
                    return attacker
            if (interrupter := (yield from self.window(attacker, target))) is not None:
                return interrupter
            block = None if unblockable else (yield from self.play(target, "block", [attack.sound]))
            if not block:
                damage += attack.value
                attack = yield from self.play(attacker, "attack", attack.compatible)
                continue
            self.discards.append(self.table.pop(-2))
            if (interrupter := (yield from self.window(attacker, target))) is not None:
                return interrupter
            attack = yield from self.play(attacker, "attack", block.compatible, True, True)
            if not attack:
                attack = yield from self.play(target, "attack", block.compatible, True)
                self.seen["counter" if attack else "glare"] += 1
                if not attack:
                    return attacker
                attacker, target, damage = target, attacker, 0
        self.change_ki(target, -damage)
        self.draw(attacker, sum(self.kinds[card].resolve for card in self.table))
        self.draw(target, sum(self.kinds[card].opportunity for card in self.table))
        return attacker

    def clear_up(self, mover):  # F14
        self.discards, self.table = self.discards + self.table, []
        for seat in self.round_from(mover):
            while len(self.hands[seat]) > self.rules.hand_limit:
                yield from self.discard(seat)
