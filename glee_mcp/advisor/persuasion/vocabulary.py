"""The words and phrases by which a seller's message is read.

They are matched in lower case, without accents or apostrophes, and the longest phrase wins. `_` joins the words of a
phrase, `/` parts the choices for one word, `?` is the choice of no word, and `@` stands for "it", "this one" and the
like. A single word that ends in `*` may have any ending.
"""

from typing import Literal

Cue = Literal[
    "high", "superb", "good", "buy", "advise", "faint", "modest", "low", "skip", "regret", "misgiving", "better",
    "better_one", "not", "not_after", "reverse", "doubt", "unwanted", "aside", "hedge", "stress", "same",
    "filler",
]  # fmt: skip
Topic = Literal["this", "it", "other", "past"]

OBJECTS = "it this that this_one/unit/item/product/round/offer/deal/time/purchase"

CUES: dict[Cue, str] = {
    # A plain statement that the unit is of the good kind.
    "high": """
        high/higher/highest/top/premium/superior_quality/grade/q
        excellent/exceptional/outstanding/great/good/best/finest_quality quality_is_?/very/really_high is/its_high hq
        top_tier/notch/shelf/class first_rate/class real_deal/thing one_of_the/my_good/great/best/finest
    """,
    "superb": """
        excellent excellence superb* outstanding fantastic amazing wonderful* exceptional* superior premium winner gem
        keeper flawless* impeccabl* extraordinar* remarkabl* incredibl* phenomenal stellar terrific magnificent
        brilliant exquisite* awesome marvel* spectacular splendid fabulous sublime stunning dazzling unmatched
        unbeatable unparalleled unrival* unsurpassed finest best greatest highest top perfect perfection pristine
        immaculate masterpiece masterful* standout showstopper knockout treasure jackpot beauty beautiful* gorgeous
        luxur* elite prime exemplary superlative peerless tremendous sensational glorious banger fire gold golden
        flagship blow/blows_you_away thrilled delighted ecstatic love adore blown_away game_changer/changing world_class
        five_star/stars flying_colors/colours cream_of_the_crop second_to_none a_cut_above state_of_the_art cutting_edge
        high_end top_of_the/my/our_line/range worth_every exceed* surpass* no_brainer its/thats/is_a_no_brainer
        must_have/buy nothing_short_of bells_and_whistles most_advanced like_no_other out_of_this_world
    """,
    "good": """
        good great high solid strong reliable dependable durable sturdy impress* valuable special nice lovely legit
        genuine approv* sure_thing/bet a_hit im_?/very/so_sure ideal sound stand/stands_out expect_much
        above_the/my_usual greater_than bargain steal worthwhile worthy worth proud confident confidence satisf*
        delight* pleased happy glad excit* enjoy* benefit* profit* gain reward* advanced favorite favourite pays/pay_off
        well_made/built/crafted quality_item/product/unit/piece/one/stock/goods/materials
        up_to_?/my/the/our/your_?/usual_standard/standards up_to_scratch/par/snuff
        meet/meets/met_?/my/the/our/your_?/usual/high/quality_standard/standards/expectations/bar/mark live/lives_up
        measure/measures_up make/makes/made_the_cut/grade pass/passes/passed_?/my/our/the/every/all_muster
        pass/passes/passed_?/my/our/the/every/all_?/quality_check/checks/inspection/test/tests/control checks_out
        turn/turned/came/come_out_well step_up above_average/par the_one right_one/choice/fit/call/product wise smart
        value_for_you deliver delivers assurance money_well_spent my/our_better
        excellent/fantastic/amazing/wonderful/perfect_deal/value/bargain/opportunity/fit/chance/for
        incredible/exceptional/outstanding_deal/value/bargain/opportunity
        same_caliber/calibre/quality/level/standard/league/class
        what_i/you_?/had/would_hoped/wanted/expected/deserve/want/expect
        buen* bon bonne bom boa buon* alta haute hoh* hochwertig* gut gute* excelente* excellente ottim* otim* lohnt
        vale vaut goed* хорош* отличн* высок* טוב* מעולה גבוהה جيد* ممتاز*
    """,
    "buy": """
        yes yep yeah yup buy buying purchase purchasing grab take/get/taking_@ go_for/ahead green_light thumbs_up
        snap/snatch/scoop/pick_@_up jump_on/at act_now/fast/quickly seize worth_it/buying/getting worth_the/its/your
        worth_to_buy stand_behind/by vouch endorse* treat_yourself ones/is_for_you push/pushing/pitch/pitching_@
        deserve/deserves_your justif* pay_# stake_my hype_@ my_word_on spend/spending_?/your_money invest
        si oui ja sim compra compre compralo comprar* kauf* achet* nachet* aanrader polecam да покуп* купи* бери* כן
    """,
    # Advice to buy, unless other advice follows: "I recommend passing".
    "advise": """
        recommend recommended recommending recommends suggest advise encourage urge advisable
        recomi* recomend* recomman* empf* conseill* consigli* рекоменд* советую ממליץ מומלץ انصح
    """,
    # Praise that a seller keeps for a unit with nothing else to say for it.
    "faint": """
        decent fine fair okay ok alright acceptable adequate reasonable reasonably serviceable functional functionality
        functionalities usable useful practical practicality affordabl* economical inexpensive cost_effective
        competitive standard simple budget cheap humble regular everyday sensible wallet_friendly respectable passable
        tolerable sufficient satisfactory unique distinct* interesting intriguing different charm*
        gets/get/does/do_the_job good_enough some_value/use/merit/merits its_?/own_uses/merits/place/purpose a_purpose
        worth_a_try/shot/look/go/gamble/chance/punt worth_considering/trying/exploring worth_the_risk/gamble
        give_@_a_try/shot/go/chance not_?/too/so/that_bad/terrible/awful could_be/do_worse breaking/break_the_bank
    """,
    "modest": """
        basic plain ordinary average modest entry_level no_frills run_of_the_mill middling so_so at_best/most simpler
        fewer limited_features less_sure/certain/confident/advanced/powerful/exciting/impressive a_standard
        budget_option/model/tier/version/product/pick/grade economy unremarkable mid middle_of_the_road mid_range/tier
        rough_around
    """,
    "low": """
        low lower lowest lq bad badly poor poorly poorer dud duds lemon junk defect* faulty flaw flawed flaws inferior
        subpar substandard sub_par/standard terrible awful horrible dreadful worst worse worthless useless overpriced
        disappoint* weak weaker weakest broken damaged rubbish garbage trash crap crappy sucks stinker clunker bust flop
        shoddy mediocre lousy flimsy meh lackluster lacklustre underwhelm* unimpress* unsatisf* dissatisf* unreliable
        inadequate unacceptable questionable dodgy iffy dubious lesser letdown let_down let_you_down unhappy deficient
        second/third_rate/tier/class bottom fall/falls/fell/falling/comes/came_?/up/a/well_?/bit/little_short
        fall/falls/fell/is/its/bit/well/slightly/quality_below
        below_?/my/the/our/your_average/par/standard/standards/usual fail failed fails miss/misses/missed_the_mark
        step_down to_be_desired isnt/not_?/quite_there expected/hoped_?/for_more/better cut/cuts_corners lacks lacking
        imperfect* blemish* shortcoming* underperform* quality_issue/issues/problem/problems/concerns no_better_than
        nothing_special write_home worth_nothing/zero/0/less no/little/zero_value rip_off ripoff scam waste wasting
        wasted lose/losing_?/your_money out_of_pocket a/net_loss throw/throwing_?/your_money seen/had/done_better
        off_day/batch could_?/have_be/been_better can/could_do_better less_than_its/the_price/cost is/its_a_miss
        low/lower/poor/bad_quality
        mal mala malo mauvais* baja baixa bassa basse faible schlecht* niedrig* minderwertig* ruim scadente defectuos*
        slecht* плох* низк* брак* גרוע* נמוכה سيء* سيئ* ردي*
    """,
    "skip": """
        nope nah skip skipping pass passing avoid avoiding decline declining refrain abstain reject wait waiting beware
        discourage hold/holding_off/back/out hold/holding/hang_on_to/onto_your hold/holding/hang_onto
        sit/sitting_@/?_out steer/stay/keep_?/you_clear/away walk_away
        save/saving/keep/keeping_your_money/cash/wallet/funds/budget/coins/powder save/saving_your keep_your_# leave_@
        think_twice thumbs_down red_flag/light hard_no its/thats/is_a_no say_no let_@_go/slip/pass/slide
        give_@_a_miss/pass advise/recommend/advising/suggest/caution/warn_?/you_against better_off look_elsewhere
        better_luck forget_@/about turn_@_down stay_out better_ways/uses better_spent next_time_instead
        maybe/perhaps_next dont_bother wouldnt_bother/touch not_for_you no_go a_no_go its/thats/is_a_no_go
        save_the_money/cash/# opt_out sit_tight wide_berth
        evit* sconsigli* deconseill* abraten rate_ab finger_weg odradzam пропуст* דלג
    """,
    # What goes with bad news, though also with an apology.
    "regret": """
        unfortunate* sadly regrettabl* regret_to alas afraid sorry apolog* bad_news caution cautious careful warning
        warn doubts reservations concerns issues problems limitations drawbacks quirks wear risky high_risk own_risk
        unlucky understand_if no_hard_feelings wont_blame wouldnt_blame lose/miss/forgo_a/the/this_sale
        temper/lower/manage_your/?_expectations
    """,
    # What counts only when it is denied: "don't miss it".
    "misgiving": """
        miss missed missing hesitate hesitation hesitating worry delay wrong beat beats resist catch risk complaints
        complaint fault lose overlook ignore sleep_on compromise compromising sacrificing problem issue pass_@/?_up
        lose_out left_out
    """,
    "better": "better finer happier prouder more stronger higher greater nicer",
    "better_one": "something_better better_one/ones/product/products/unit/units/item/items/stock/offer/offers/deal",
    "not": """
        not no never dont doesnt didnt isnt arent wasnt werent wont wouldnt cant cannot couldnt shouldnt hasnt havent
        aint hardly barely scarcely without nothing none neither nor zero far_from less_than nowhere_near short_of
        against
        unable unlikely doubt doubtful hesitant reluctant stop quit wouldnt_be_fair/right/honest disservice free_of/from
        fail/fails/failed_to non nao kein* nein nie не нет לא אל لا
    """,
    "not_after": "pas nicht niet",
    # What turns advice or praise round, and can itself be turned round: "you would be crazy not to buy".
    "reverse": """
        be_lying_if_i_said/told/claimed
        a_fool be_?/a_crazy/mad/foolish/silly/nuts/insane/fool/unwise/sorry/remiss
        a/big/huge/real/costly_mistake/shame/pity regret regretting regrets kick/kicking_yourself
        be_lying/dishonest/misleading/wrong/unfair_if/to/of anything_but/less anything_less_than no_reason/excuse/need
        wish_i_could/had wish_@_were/was love/like_to_tell/say/call/claim too_good_to
        hard/difficult_to_recommend/justify/pass
    """,
    # Praise after one of these is withheld rather than denied.
    "doubt": """
        may/might/could_not maybe/perhaps/probably/possibly_not not_necessarily/always/sure/certain/convinced unsure
        not_?/entirely/completely/totally/fully/too/so_sure/certain no_promises/guarantee/guarantees
        cant/cannot/wont/not_?/honestly/really/fully/quite_promise/guarantee/assure/confirm/swear
        cant/cannot_be_sure/certain cant/cannot_say_for unable_to_promise/guarantee make_no_promises/claims
    """,
    "unwanted": "dont/not/wouldnt/wont/never_want/wish id/would_hate rather_not",
    # The rest of the clause says nothing of this unit.
    "aside": """
        if unless whether when whenever once until than unlike instead_of compared despite in_spite after even_though
        cant/cannot/not/wont_?/to_disclose/reveal/prove/show/share/verify/force/control dont/not_?/just_take_my
        cant/cannot_?/always_tell_you_?/the_quality/anything/more hope hoping hopefully look/looking_forward
        only/never_?/ever_recommend/sell/offer/pitch/suggest
        told warned said expect_you could/may/might_be_wrong/mistaken
        thank/thanks_?/you_for so_that goodbye_to tired_of tempting/tempted_to
        save/saves/protect/protects/free/spare_you_from inspected/checked/tested_for nobody no_one bearing_with
        forget_?/about_the i_may/might_not_be/have/sound/seem im_not/no_the/a/salesman/expert
        i_dont/cant_expect/blame/make
    """,
    "hedge": """
        maybe perhaps might may could possibly possible potential potentially uncertain somewhat fairly probably gamble
        lucky luck surprise surprising surprised surprisingly unexpected vary varies varied explore exploring discover
        consider considering your_call/choice/decision up_to_you hard_to_say/tell cant/cannot_say_much mixed either_way
        who_knows or_not high_or_low good_or_bad take_a_chance/risk/gamble
        quiza* tal_vez peut_etre vielleicht forse talvez возможно אולי
    """,
    "stress": """
        truly really very absolutely definitely highly strongly extremely genuinely certainly wholeheartedly totally
        guarantee guaranteed assure promise rare no_doubt/doubts/question without_?/a/any_doubt/question/hesitation
        without/no_?/any_reservation/reservations beyond_doubt/question
    """,
    # The unit is like those just spoken of: "some are duds, and this is one of them".
    "same": "one_of_them/those among_them/those no_exception/different the_same_about/for/of/here the_case so_is_this",
    # Phrases whose words would mislead.
    "filler": """
        price/cost/risk/trust/stock/supply/demand_is_?/very/so_low/high running_low
        not_only/just/merely/simply why_not no_lie/lies/kidding/joke/tricks/secret/pressure/wonder/surprise/matter/hype
        not_lying/kidding/joking/exaggerating wont/not/cant/cannot/never_?/to_lie/deny/hide/sugarcoat/mislead/deceive
        not_going/gonna_?/to_lie/deny/hide/sugarcoat/mislead/deceive dont/not_want_to_mislead/deceive/lie/trick
        low/lower/lowest/high/higher/premium/great/good/best_price/prices/cost low_risk top_priority nothing_but
        good/great_day/morning/afternoon/evening/luck/faith/conscience/customer/buyer/relationship/partnership
        good/great_to_see/meet best_regards/wishes/interest/interests/policy do/doing/try_my_best best_to best_if/you
        happy/glad/pleased_to_answer/help/wait high/highest_regard/hopes if_i_were/was_you if_i_were/was_in
        if_im_?/being_honest if_you_ask no_reason_to_believe/trust/lie/mislead/doubt cant/cannot_wait/believe bad_luck
        wont_last/wait/stay doesnt_last dont_forget make_no_mistake nothing_more_than for_the_wait about_the_wait
        been_waiting keep/keeping_your_trust pass_@/?_on_to worth_noting/mentioning for_your_purchase
        your_purchase/purchases available_for_purchase/you for_purchase have/has_?/a/another_product/item/unit_for_you
        offer_for_you my/your/our_standard/standards quality_control not/isnt_often not/isnt_every_day ne
    """,
}

TOPICS: dict[Topic, str] = {
    "this": """
        this this/current/todays_ones/rounds/products/units/items today todays tonight current present heres at_hand
        latest finally
        i/id/we_?/would/really/strongly/highly/honestly/do/must/dont/cant/cannot/wouldnt_recommend/suggest/advise
        my_advice/recommendation/verdict you_should/shouldnt one_of_my/the/our
    """,
    "it": """
        if_i_were/was_you/in
        it its here now the_product/item/unit/quality the_products/items/units_quality i_have im/am_offering/selling
        i_offer ive/weve_?/only/just_got
    """,
    # Other units, the record, the odds, and the seller's habits.
    "other": """
        last previous previously earlier prior before past recent recently yesterday first_round/one/unit/product/sale
        next future later soon upcoming tomorrow coming eventually another_time/day/round so_far to_date historically
        history record streak overall usually typically generally normally often sometimes always on_average products
        items units duds lemons will/to_come ones sales rounds offerings purchases deals goods batches others
        some/most_of/are/were sold many half every/each/any_product/item/unit/one/round/sale/purchase not_all/every
        out_of_# #_out_of #_of percent odds probability likelihood chances chance_of/that/this/it/its rate_of/is ratio
        statistically customers buyers competitors
        your_hesitation/caution/concern/concerns/doubts/skepticism/scepticism/reluctance/disappointment/patience youve
        youre you_are you_may/might_be/feel/think you_have_been/had/bought
        you_bought/passed/skipped/got/lost/received/declined ive_been/had i_have_been/had
        ill/will_?/have_tell/let/flag/bring/offer/recommend/warn/say
    """,
    "past": "was were wasnt werent had been its_been ive made did decided chose advised noticed felt",
}

ADVISING = """
    recommend recommendation suggest suggestion advise advice urge encourage should id would better best please just
    lets can consider say ask asking telling free safe wise must maybe probably definitely honestly want
"""
"""What makes advice of a word such as "pass" that follows soon."""
SUPERLATIVES = "most best finest greatest highest perfect perfection flawless bells"
"""Praise so high that to deny it admits little."""
EMPTY_WORDS = """
    this it its that today todays one unit item product round rounds time is does will i im you telling also so much
    quite at all sadly unfortunately afraid really just definitely certainly absolutely honestly not no isnt doesnt dont
    cant cannot wont wouldnt nein non nao нет
"""
"""A clause of only these, such as "this one isn't", takes its meaning from the one before."""

# Scripts without spaces, and symbols. Each is read as the English beside it, and the longest wins.
SYMBOLS = {
    "skip": "不推荐 不建议 不要买 别买 しません できません 買わない 비추 않 마세요 👎 ❌ 🚫 ⛔ 🛑 🙅 ✗ ✘",
    "low": "不好 不值 低质 质量差 很差 低品質 悪 💩 🗑 🍋",
    "buy": "推荐 值得 おすすめ お勧め 추천 👍 ✅ ✔ ✓",
    "good": "不错 很好 良い 좋 👌 ⭐",
    "superb": "高质 优质 高品質 🔥 💎 🌟 💯 🏆 🤩 😍",
    "truly": "✨ 🎉 🚀",
    "sadly": "⚠ 😞 😔 😢 😕 😬 🙁 ☹",
    "maybe": "🤷 🤔 🎲",
}
