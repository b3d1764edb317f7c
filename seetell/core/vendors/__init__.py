"""What is known from outside a document: who the customer is, the vendor list, and earlier approved documents."""

from seetell.core.vendors.evidence import Evidence, Vendors
from seetell.core.vendors.lesson_files import save_lesson
from seetell.core.vendors.lessons import Lesson, lesson_of
from seetell.core.vendors.vendor_list import ListedVendor, read_vendor_list

__all__ = ["Evidence", "Lesson", "ListedVendor", "Vendors", "lesson_of", "read_vendor_list", "save_lesson"]
