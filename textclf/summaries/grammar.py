"""The little words that show which of their neighbours name things, in any trade."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A noun often follows one of these.
DETERMINERS = _words(
    """the a an my our your its their his her these those this any no every each of le la les
    un une du des mon ma mes ce cette der die das den dem ein eine einen mein meine el
    los las una mi su del o os um uma 的"""
)
# A topic often comes just before one of these, in a language with no articles.
PREDICATES = _words(
    "很 太 不 也 都 还 是 有 挺 真 特 比 没 就 非 超 好 が は も を sangat tidak kurang cukup"
)
QUALITIES = _words(
    "慢 快 少 小 大 差 凉 冷 难 贵 咸 硬 足 一"
)  # Chinese needs no verb before these.
FUNCTION_WORDS = (
    DETERMINERS
    | PREDICATES
    | _words(
        """i me we us you he him she it they them that which who whom what when where why how there
    here myself itself yourself mine yours one ones two three four five some all both
    either other others another such same own more most less least much many few several
    enough and or but nor so yet if because as than then though although while since
    until unless whether however also too very really just only even still already again
    ever never not always often usually quite rather pretty almost maybe perhaps
    definitely actually probably well now ago once away back out up down off over under
    in on at to for from with without by about into onto through after before around
    between against like per via am is are was were be been being have has had having do
    does did done doing will would can could shall should may might must get gets got
    getting go goes going went gone make makes made take takes took come comes came say
    says said see saw seen seem seems seemed know think thought want wants wanted need
    try tried use used keep keeps kept give gave put let look looks looked feel feels
    felt im ive dont didnt doesnt cant wont isnt thats u ur please anything something
    nothing everything anyone someone everyone first last next whole entire de et est je
    il elle on que qui pas ne en à au pour dans sur avec mais très plus sont und ist ich
    es nicht zu mit von im auf für aber sehr war sind auch y en por con para se lo muy
    pero como é não com em e yang dan di ini itu saya ada dengan untuk nya juga ke dari

    了 我 你 他 这 那 个 一 吗 啊 吧 呢 么 和 在 给
    才 又 再 多 点 些 得 到 来 去 说 要 能 会 们 次 常 别 实 样 可 以 但
    の に で
    と た て し い な る す ま か こ れ ら り っ ん う だ く あ"""
    )
)
# Nouns that name no topic, and feelings.
VAGUE = _words(
    """thing stuff way lot bit little kind sort type part point reason fact case time day week
    month year moment end rest side place people person guy problem issue trouble
    complaint review reviewer rating star experience idea opinion impression expectation
    hope chance luck shame pity waste mess joke disappointment disaster nightmare pain
    bummer crap junk garbage trash fan favorite favourite pleasure joy delight hit miss
    must plus bonus winner keeper gem surprise love hate like wish recommend
    disappointed disappointing unfortunately sadly sad sorry happy glad good better best
    great nice bad worse worst poor terrible horrible awful excellent amazing awesome
    wonderful perfect beautiful lovely cute fine ok okay useless stupid annoying suck
    ugly weird odd strange mediocre fantastic gorgeous item
    product purchase overall super compliment below above
    stunning einzige schlechteste enttäuschung déception decepción 根本 居然
    竟然 完全 明显 简直 确实 依然
    总体 整体 最后 然后
    千万 貌似 人家 里面 东西 问题 结果 感觉 觉得 已经 因为 如果 而且 应该 差评 好评"""
)
# In mail, these speak of the mail itself.
OF_MAIL = _words(
    """email mail mailing message list form link subject address click opt href http www com html
    information info reply remove offer name sender recipient newsletter"""
)
