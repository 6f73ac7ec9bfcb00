"""Trains a fraud model on orders, users and devices, and then scores new orders, a call each.

The data is made up. An order says nothing by itself: what gives fraud away is that its device has
had orders from new accounts. The model sees only what had happened when each order came.
"""

import torch
from torch_geometric.data import HeteroData
from torch_geometric.nn import HeteroConv, SAGEConv

import hopwave
from hopwave import pyg

USERS, DEVICES, ORDERS = 600, 100, 4000
RING_USERS, RING_DEVICES = 120, 15  # The first of each.
FANOUTS = [10, 10, 1]


def link(data: HeteroData, orders: torch.Tensor, time: torch.Tensor, **ends: torch.Tensor) -> None:
    """Joins orders to their users and devices, both ways."""
    for kind, others in ends.items():
        data[kind, "has", "order"].edge_index = torch.stack([others, orders])
        data["order", "of", kind].edge_index = torch.stack([orders, others])
        data[kind, "has", "order"].time = data["order", "of", kind].time = time


def shop() -> HeteroData:
    data = HeteroData()
    fraud = torch.rand(ORDERS) < 0.3
    from_new_account = fraud & (torch.rand(ORDERS) < 0.6)  # The rest use stolen accounts.
    users = torch.where(
        from_new_account,
        torch.randint(RING_USERS, [ORDERS]),
        torch.randint(RING_USERS, USERS, [ORDERS]),
    )
    devices = torch.where(
        fraud, torch.randint(RING_DEVICES, [ORDERS]), torch.randint(RING_DEVICES, DEVICES, [ORDERS])
    )
    data["order"].x, data["order"].y = torch.randn(ORDERS, 4), fraud.float()
    data["user"].x = torch.stack([torch.arange(USERS) < RING_USERS, torch.rand(USERS)], dim=1)
    data["device"].x = torch.ones(DEVICES, 1)
    link(data, torch.arange(ORDERS), torch.arange(ORDERS), user=users, device=devices)
    return data


class Model(torch.nn.Module):
    def __init__(self, edge_types: list[object]) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleList(
            HeteroConv({edge_type: SAGEConv((-1, -1), 16) for edge_type in edge_types})
            for _ in FANOUTS
        )
        self.score = torch.nn.Linear(16, 1)

    def forward(self, batch: HeteroData) -> torch.Tensor:
        x = batch.x_dict
        for layer in self.layers:
            x = {kind: rows.relu() for kind, rows in layer(x, batch.edge_index_dict).items()}
        return self.score(x["order"][: batch["order"].batch_size]).view(-1)


def orders_at(graph: pyg.RemoteData, orders: torch.Tensor, **options: object) -> pyg.NeighborLoader:
    """Order i came at time i."""
    return pyg.NeighborLoader(
        graph, FANOUTS, ("order", orders), orders, time_attr="time", batch_size=128, **options
    )


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    with hopwave.connect() as client:
        graph = pyg.load(client, "shop", shop())
        model = Model(list(graph.metadata()[1]))
        past, recent = torch.arange(ORDERS).split(3000)
        training = orders_at(graph, past, shuffle=True)
        model(training(0))  # The layers learn their widths.
        optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
        for _ in range(3):
            for batch in training:
                labels = batch["order"].y[: batch["order"].batch_size]
                optimizer.zero_grad()
                torch.nn.functional.binary_cross_entropy_with_logits(
                    model(batch), labels
                ).backward()
                optimizer.step()

        torch.set_grad_enabled(False)
        batch = orders_at(graph, recent)(range(len(recent)))
        right = (model(batch) > 0) == batch["order"].y[: len(recent)]
        print(f"accuracy on later orders: {right.float().mean():.3f}")

        # The order is in no graph. It exists for the one call that samples around it.
        order, user = torch.tensor([ORDERS]), torch.tensor([USERS - 1])
        for name, device in [("an ordinary", DEVICES - 1), ("the ring's", 0)]:
            new = HeteroData()
            new["order"].x = torch.zeros(1, 4)
            link(new, order, order, user=user, device=torch.tensor([device]))
            risk = model(orders_at(graph, order, new=new)(0)).sigmoid().item()
            print(f"risk of a new order from {name} device: {risk:.3f}")


if __name__ == "__main__":
    main()
