"""The advisor's sentences. They are made from an analysis's figures alone, and hold none of the opponent's text."""

from typing import Any

from glee_mcp.advisor.analysis import TurnAnalysis
from glee_mcp.advisor.auction import AuctionAnalysis
from glee_mcp.advisor.bargaining import BargainingAnalysis
from glee_mcp.advisor.negotiation import NegotiationAnalysis
from glee_mcp.advisor.persuasion.buyer import BuyerAnalysis
from glee_mcp.advisor.persuasion.seller import SellerAnalysis
from glee_mcp.advisor.ultimatum import UltimatumAnalysis
from glee_mcp.advisor.wording.explainer import Explainer as Explainer
from glee_mcp.advisor.wording.haggling import BargainingExplainer, NegotiationExplainer
from glee_mcp.advisor.wording.persuasion import BuyerExplainer, SellerExplainer
from glee_mcp.advisor.wording.private_values import AuctionExplainer, UltimatumExplainer

_EXPLAINERS: dict[type[TurnAnalysis], type[Explainer[Any]]] = {
    BargainingAnalysis: BargainingExplainer,
    NegotiationAnalysis: NegotiationExplainer,
    BuyerAnalysis: BuyerExplainer,
    SellerAnalysis: SellerExplainer,
    UltimatumAnalysis: UltimatumExplainer,
    AuctionAnalysis: AuctionExplainer,
}


def explainer_of(analysis: TurnAnalysis) -> Explainer[TurnAnalysis]:
    return _EXPLAINERS[type(analysis)](analysis)
