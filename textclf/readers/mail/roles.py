"""What a mail folder is for, going by its name in the main languages and mail programs."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

INBOX, JUNK, KEPT = "inbox", "junk", "other mail"
LEFT_OUT = "sent mail", "drafts", "trash"  # Never received, or of unknown worth.
NAMES = {
    JUNK: r"spam|junk|junk e-?mail|junk mail|junk-e-mail|bulk(?: mail)?|spamverdacht|unerwünscht"
    r"|(?:courrier )?indésirables?|pourriels?|(?:correo )?no deseado|correo basura"
    r"|lixo eletr[ôó]nico|(?:posta )?indesiderata|ongewenste? ?(?:e-mail)?|wiadomości-śmieci"
    r"|niechciane|skräppost|uønsket (?:e-?)?(?:post|mail)|roskaposti|nevyžádaná(?: pošta)?"
    r"|levélszemét|gereksiz(?: e-posta)?|спам|нежелательная почта|迷惑メール|垃圾邮件|垃圾郵件"
    r"|스팸(?:함|메일함)?|정크 메일",
    "sent mail": r"sent(?:[ -](?:items|messages|mail))?|outbox|unsent messages|chats?|postausgang"
    r"|gesendet(?:e (?:elemente|objekte|nachrichten))?|(?:messages |éléments )?envoyés"
    r"|boîte d'envoi|(?:elementos |itens )?enviad[oa]s|(?:posta )?inviat[ai]|verzonden(?: items)?"
    r"|odeslaná(?: pošta)?|(?:elementy )?wysłane|skickat|sendt(?:e elementer)?|lähetetyt"
    r"|gönderilmiş (?:öğeler|postalar)|отправленные|исходящие|надіслані"
    r"|送信済み(?:メール|アイテム|トレイ)?|已发送(?:邮件)?|已发邮件|寄件備份"
    r"|보낸 ?(?:편지|메일)함",
    "drafts": r"drafts?|templates|entw[üu]rfe?|vorlagen|brouillons?|borradore?s?|rascunhos?|bozze"
    r"|concepten|(?:wersje|kopie) robocze|utkast|kladder|luonnokset|koncepty|taslaklar|черновики?"
    r"|чернетки|下書き|草稿箱?|임시 ?보관함",
    "trash": r"trash|bin|deleted(?: (?:items|messages|mail))?|papierkorb|gelöscht(?:e \w+)?"
    r"|corbeille|éléments supprimés|papelera|elementos eliminados|lixeira|itens excluídos|cestino"
    r"|posta eliminata|prullenbak|verwijderde items|kosz|elementy usunięte|papperskorg(?:en)?"
    r"|papirkurv|roskakori|koš|çöp kutusu|корзина|удал[её]нные|кошик|ゴミ箱|ごみ箱"
    r"|削除済みアイテム|已删除(?:邮件)?|垃圾桶|휴지통",
    INBOX: r"inbox|posteingang|boîte de réception|bandeja de entrada|recibidos|caixa de entrada"
    r"|posta in arrivo|postvak in|odebrane|inkorg(?:en)?|входящие|вхідні|受信トレイ|收件箱|收件匣"
    r"|받은 ?편지함",
}
IMAP_UTF7 = re.compile(r"&([A-Za-z0-9+,]+)-")


def readable(name: str) -> str:
    """IMAP servers spell folders in a form of UTF-7: `Entw&APw-rfe`."""
    if name.isascii() and "&" not in name:
        return name
    name = IMAP_UTF7.sub(
        lambda run: f"+{run[1].replace(',', '/')}-".encode().decode("utf-7", "replace"), name
    )
    return unicodedata.normalize("NFC", name.replace("&-", "&"))


def role_of(names: Iterable[str]) -> tuple[str, str]:
    """The role of a folder's path or of a message's labels, and the name that decides it."""
    names = list(names)
    for role, pattern in _patterns():
        for name in filter(pattern.fullmatch, names):
            return role, name
    return KEPT, names[0] if names else ""


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    """Thunderbird calls a second Sent folder Sent-1."""
    return [(role, re.compile(rf"(?:{names})(?:-\d)?", re.I)) for role, names in NAMES.items()]
